import { NyxError, requestIdReused } from '@nythronix/kit/common/errors';
import { newId } from '@nythronix/kit/client/ids';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import { Execution } from '@nythronix/proto/exec';
import type { EntityManager } from 'typeorm';
import type { Output, StoredExecution } from '../../store/executions.ts';
import { readOutputs } from '../../store/outputs.ts';
import type { Asker } from '../askers.ts';

export const TRACE_OUTPUT_BYTES = 16 * 1024;
/** The code of one that was stored and never dispatched. Its request may be made again. */
export const INTERRUPTED = 'exec.interrupted';

export type RequestIdentity = Pick<StoredExecution, 'requestKey' | 'requestHash'>;

export function requireSameRequest(earlier: RequestIdentity, request: RequestIdentity): void {
  if (earlier.requestHash !== request.requestHash) throw requestIdReused();
}

/** A pending execution. Only the gate moves it on. */
export function newExecution(
  { organizationId, requester, channelId, taskId }: Asker,
  fields: Partial<Execution>,
  storing: RequestIdentity &
    Pick<StoredExecution, 'audience' | 'dueTime'> &
    Partial<Pick<StoredExecution, 'runMessage'>>,
): StoredExecution {
  const id = newId();
  const common = {
    id,
    state: 'EXECUTION_STATE_PENDING' as const,
    requester,
    channelId,
    taskId,
    createTime: new Date(),
  };
  return {
    ...storing,
    id,
    organizationId,
    record: Execution.create({ ...fields, ...common }),
    start: null,
    runMessage: storing.runMessage ?? null,
    instanceId: '',
    cancelRequested: false,
    errorStatus: 0,
    resultKey: '',
    succeeded: false,
  };
}

export function hasEnded({ state }: Pick<Execution, 'state'>): boolean {
  return state !== 'EXECUTION_STATE_PENDING' && state !== 'EXECUTION_STATE_RUNNING';
}

export function awaitsDispatch({ record, cancelRequested }: StoredExecution): boolean {
  return !cancelRequested && (record.state === 'EXECUTION_STATE_PENDING' || record.errorCode === INTERRUPTED);
}

export function refusalIn({ record, errorStatus }: StoredExecution): NyxError | undefined {
  if (record.state !== 'EXECUTION_STATE_REFUSED') return undefined;
  return new NyxError(errorStatus, record.errorCode, record.errorMessage);
}

export function withOutput(record: Execution, output: Output | undefined): Execution {
  if (!record.outcome || record.outputWithheld) return record;
  return { ...record, outcome: { ...record.outcome, ...output }, outputExpired: !output };
}

export async function withStoredOutput(manager: EntityManager, { id, record }: StoredExecution): Promise<Execution> {
  return record.outcome ? withOutput(record, (await readOutputs(manager, [id])).get(id)) : record;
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

/** Shows a revision in its channel. A fleet's machines are shown together, by their run. */
export function trace(transaction: Transaction, organizationId: string, execution: Execution): void {
  if (!execution.channelId || execution.fleetRunId) return;
  transaction.send(ChatInternalServiceDefinition, 'postRecord', organizationId, {
    execution: shortened(execution, TRACE_OUTPUT_BYTES),
  });
}
