import { inspect } from 'node:util';
import { NyxError } from '@nythronix/kit/common/errors';

/** The refusal that a call ends with. Success, or a failure of any other kind, fails the test. */
export async function rejectionOf(call: Promise<unknown>): Promise<NyxError> {
  let answer: unknown;
  try {
    answer = await call;
  } catch (error) {
    if (error instanceof NyxError) return error;
    throw error;
  }
  throw new Error(`Expected a refusal, but the call returned ${inspect(answer, { depth: 4 })}`);
}
