import { type PhraseMaker, phraseMaker } from './phrase.ts';

/** Everything that the policy says. The Russian is in kit/src/common/phrases/policy.ru.ts. */
export const REASONS = {
  'policy.all_reads': 'Every stage is a known read.',
} as const;

export const reason: PhraseMaker<typeof REASONS> = phraseMaker(REASONS);
