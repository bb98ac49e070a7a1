import { type Phrase, phrase } from '@nythronix/kit/common/phrase';

/** How much of the end of a copy's log a driver reads. */
export const LOG_TAIL_BYTES = 8192;

/** A copy exits with 0 only when it has been told to stop. */
export function exitedWith(code: number): Phrase {
  return code === 0 ? phrase('copy.stopped') : phrase('copy.exited_with_code', { code });
}

/** Says how a copy ended, with its last words: a fatal log entry, or else the error that the runtime printed. */
export function exitReason(how: Phrase, logTail: string): Phrase {
  if (how.key === 'copy.stopped') return how;
  const lines = logTail.split('\n').map((line) => line.trim());
  const fatal = /"level":"fatal".*"msg":"((?:[^"\\]|\\.)*)"/.exec(logTail)?.[1];
  const lastWords = fatal ?? lines.findLast((line) => !line.startsWith('{') && /error/i.test(line));
  return lastWords ? phrase('copy.last_words', { how, words: lastWords }) : how;
}
