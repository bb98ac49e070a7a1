import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import { Outcome, type Result } from '@nythronix/proto/exec';

/** How an execution ended: it ran, it never started, or nobody knows. */
export type End = Pick<Result, 'outcome' | 'refusal' | 'lost' | 'lostPhrase'>;

export const LOST: End = lost(phrase('agent.lost_at_restart'));

/** A cancel came before the command had started. */
export const CANCELLED_EARLY: End = { outcome: Outcome.create({ exitCode: 143, cancelled: true }) };

export function refusal(code: string, why: Phrase, categories: string[] = []): End {
  return { refusal: { code, message: why.text, phrase: why, categories } };
}

export function lost(why: Phrase): End {
  return { lost: why.text, lostPhrase: why };
}
