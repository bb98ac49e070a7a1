import { NyxError, requestIdReused } from '@nythronix/kit/common/errors';
import { phraseOr } from '@nythronix/kit/common/phrase';
import type { Execution } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Output, StoredExecution } from '../../store/executions.ts';
import { readOutputs } from '../../store/outputs.ts';

export const TRACE_OUTPUT_BYTES = 16 * 1024;
/** The code of one that was stored and never dispatched. Its request may be made again. */
export const INTERRUPTED = 'exec.interrupted';

export type RequestIdentity = Pick<StoredExecution, 'requestKey' | 'requestHash'>;

export function requireSameRequest(earlier: RequestIdentity, request: RequestIdentity): void {
  if (earlier.requestHash !== request.requestHash) throw requestIdReused();
}

export function hasEnded({ state }: Pick<Execution, 'state'>): boolean {
  return state !== 'EXECUTION_STATE_PENDING' && state !== 'EXECUTION_STATE_RUNNING';
}

export function awaitsDispatch({ record, cancelRequested }: StoredExecution): boolean {
  return !cancelRequested && (record.state === 'EXECUTION_STATE_PENDING' || record.errorCode === INTERRUPTED);
}

export function refusalIn({ record, errorStatus }: StoredExecution): NyxError | undefined {
  if (record.state !== 'EXECUTION_STATE_REFUSED') return undefined;
  return new NyxError(errorStatus, record.errorCode, phraseOr(record.errorPhrase, record.errorMessage));
}

export function withOutput(record: Execution, output: Output | undefined): Execution {
  if (!record.outcome || record.outputWithheld) return record;
  return { ...record, outcome: { ...record.outcome, ...output }, outputExpired: !output };
}

export async function withStoredOutput(session: Session, { id, record }: StoredExecution): Promise<Execution> {
  return record.outcome ? withOutput(record, (await readOutputs(session, [id])).get(id)) : record;
}

/** Keeps the start of each stream. A short one leaves its share to the other. */
export function shortened(execution: Execution, maxBytes: number): Execution {
  const { outcome } = execution;
  if (!outcome || outcome.stdout.length + outcome.stderr.length <= maxBytes) return execution;
  const stderr = startOf(outcome.stderr, Math.max(maxBytes >> 1, maxBytes - outcome.stdout.length));
  const stdout = startOf(outcome.stdout, maxBytes - stderr.length);
  return { ...execution, outcome: { ...outcome, stdout, stderr, truncated: true } };
}

function startOf(bytes: Uint8Array, maxBytes: number): Uint8Array {
  const isInsideCharacter = (at: number): boolean => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  let end = maxBytes;
  while (end > maxBytes - 3 && isInsideCharacter(end)) end--;
  return bytes.subarray(0, end);
}
