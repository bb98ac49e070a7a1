import type { ShellWord } from '../shell/shellWord.ts';
import type { CompiledTuning } from '../tuning.ts';
import { judgeRead, type ReadJudgement } from './judgeRead.ts';

export interface TunedJudgement extends ReadJudgement {
  /** One of the organization's read rules matches it. */
  isOwnRead: boolean;
}

/** `judgeRead`, with the organization's read rules. A probe that one of them matches runs as that rule, as written. */
export function judgeTuned(words: readonly ShellWord[], tuning: CompiledTuning, depth = 0): TunedJudgement {
  const judgement = judgeRead(words, depth);
  const { onlyReads, reader, contacts = [], innerArgv, reads } = judgement;
  if (onlyReads && contacts.length === 0 && !reader?.call.usages.some(({ pin }) => pin)) {
    return { ...judgement, isOwnRead: false };
  }
  const own = tuning.ownRead(words.map(({ value }) => value)) ?? tuning.ownRead(innerArgv);
  if (!own) return { ...judgement, isOwnRead: false };
  return { ...judgement, onlyReads: false, isOwnRead: true, reads: [...reads, ...own.files.map((path) => ({ path }))] };
}
