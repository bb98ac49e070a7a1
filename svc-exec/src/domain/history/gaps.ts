import type { NyxError } from '@nythronix/kit/common/errors';
import { type Phrase, phrase, phraseOr } from '@nythronix/kit/common/phrase';
import type { RecordGap } from '@nythronix/kit/common/surveyLines';
import type { HistoryGap } from '@nythronix/proto/exec';

export function gapOf(said: Phrase, machineName = ''): HistoryGap {
  return { machineName, code: said.key.replace(/\/.*/, ''), message: said.text, phrase: said };
}

export function gapOfRefusal({ code, message, phrase: said }: NyxError, machineName: string): HistoryGap {
  return { ...gapOf(phraseOr(said, message), machineName), code };
}

export function gapOfRecords({ source, cause, detail }: RecordGap, machineName: string): HistoryGap {
  return gapOf(phrase(`history.${cause}`, { source: phrase(`history.source.${source}`), detail }), machineName);
}
