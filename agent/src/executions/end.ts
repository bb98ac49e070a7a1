import { Outcome, type Result } from '@nythronix/proto/exec';

/** How an execution ended: it ran, it never started, or nobody knows. */
export type End = Pick<Result, 'outcome' | 'refusal' | 'lost'>;

export const LOST = 'The agent restarted before it had stored the result. The command may have run, wholly or in part.';

/** A cancel came before the command had started. */
export const CANCELLED_EARLY: End = { outcome: Outcome.create({ exitCode: 143, cancelled: true }) };

export function refusal(code: string, message: string, categories: string[] = []): End {
  return { refusal: { code, message, categories } };
}
