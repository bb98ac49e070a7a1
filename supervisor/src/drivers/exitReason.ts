import { type Phrase, phrase } from '@nythronix/kit/common/phrase';

/** How much of the end of a copy's log a driver reads. */
export const LOG_TAIL_BYTES = 8192;

/** Says how a copy ended, with its last words: a fatal log entry, or else the error that the runtime printed. */
export function exitReason(how: Phrase, logTail: string): Phrase {
  const lines = logTail.split('\n').map((line) => line.trim());
  const fatal = /"level":"fatal".*"msg":"((?:[^"\\]|\\.)*)"/.exec(logTail)?.[1];
  const lastWords = fatal ?? lines.findLast((line) => !line.startsWith('{') && /error/i.test(line));
  return lastWords ? phrase('copy.last_words', { how, words: lastWords }) : how;
}
