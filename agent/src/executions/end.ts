import type { Result } from '@nythronix/proto/exec';

/** How an execution ended: it ran, or it never started. */
export type End = Pick<Result, 'outcome' | 'refusal'>;

export function refusal(code: string, message: string, categories: string[] = []): End {
  return { refusal: { code, message, categories } };
}
