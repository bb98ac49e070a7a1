import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import { isDuplicateKey } from '@nythronix/kit/service/store/databaseErrors';
import { Table } from '@nythronix/kit/service/store/table';
import { Execution, type Outcome, RunFromChannelRequest, Start } from '@nythronix/proto/exec';
import { type EntityManager, EntitySchema, LessThan } from 'typeorm';

/** How output reaches the requester: at the end of a call, on a stream, or in the channel alone. */
export type Audience = 'call' | 'stream' | 'channel';

export interface StoredExecution {
  id: string;
  organizationId: string;
  requestKey: string;
  /** Tells a repeated request from a different one under the same request_id. */
  requestHash: string;
  /** Without stdout and stderr. */
  record: Execution;
  /** What the agent is told, kept only while it runs. */
  start: Start | null;
  /** The /run message that it came from. */
  runMessage: RunFromChannelRequest | null;
  audience: Audience;
  /** The one start of the agent that may be told to run it. Empty: no agent has been told. */
  instanceId: string;
  cancelRequested: boolean;
  /** When it is given up if it has not moved on. */
  dueTime: Date;
  /** The gRPC status of its refusal. */
  errorStatus: number;
  /** The same for executions that ended alike. */
  resultKey: string;
  succeeded: boolean;
}
export type ExecutionKey = Pick<StoredExecution, 'organizationId' | 'id'>;
export type Output = Pick<Outcome, 'stdout' | 'stderr'>;

/** Copies of the record's fields, to search by. */
type Copied = Pick<
  Execution,
  'state' | 'revision' | 'machineId' | 'machineName' | 'approvalId' | 'fleetRunId' | 'taskId'
>;
interface ExecutionRow extends StoredExecution, Copied {
  stdout?: Buffer | null;
  stderr?: Buffer | null;
  outputTime?: Date | null;
}

const { key, text, integer, boolean, time, bytes } = columns;
const unread = { nullable: true, select: false };

export const executionEntity = new EntitySchema<ExecutionRow>({
  name: 'exec_executions',
  columns: {
    id: key,
    organizationId: text,
    requestKey: text,
    requestHash: text,
    state: text,
    revision: integer,
    machineId: text,
    machineName: text,
    approvalId: text,
    fleetRunId: text,
    taskId: text,
    record: messageColumn(Execution),
    start: { ...messageColumn(Start), nullable: true },
    runMessage: { ...messageColumn(RunFromChannelRequest), nullable: true },
    audience: text,
    instanceId: text,
    cancelRequested: boolean,
    dueTime: time,
    errorStatus: integer,
    resultKey: text,
    succeeded: boolean,
    stdout: { ...bytes, ...unread },
    stderr: { ...bytes, ...unread },
    outputTime: { ...time, ...unread },
  },
});

const table = new Table(executionEntity);

function copiedFrom({ state, revision, machineId, machineName, approvalId, fleetRunId, taskId }: Execution): Copied {
  return { state, revision, machineId, machineName, approvalId, fleetRunId, taskId };
}

async function findOne(manager: EntityManager, where: string, values: unknown[]): Promise<StoredExecution | null> {
  return (await table.select(manager, where, values))[0] ?? null;
}

export function findExecution(manager: EntityManager, key: ExecutionKey): Promise<StoredExecution | null> {
  return findOne(manager, 'id = ? AND organization_id = ?', [key.id, key.organizationId]);
}

export async function findExecutions(manager: EntityManager, ids: string[]): Promise<StoredExecution[]> {
  return ids.length > 0 ? table.select(manager, 'id IN (?) ORDER BY id', [ids]) : [];
}

export function lockExecution(manager: EntityManager, key: ExecutionKey): Promise<StoredExecution | null> {
  return findOne(manager, 'id = ? AND organization_id = ? FOR UPDATE', [key.id, key.organizationId]);
}

export function findByRequest(manager: EntityManager, requestKey: string): Promise<StoredExecution | null> {
  return findOne(manager, 'request_key = ?', [requestKey]);
}

export function listExecutions(
  manager: EntityManager,
  query: Pick<ExecutionRow, 'organizationId' | 'machineId' | 'approvalId' | 'fleetRunId'>,
  { beforeId, limit }: { beforeId?: string; limit: number },
): Promise<StoredExecution[]> {
  const { organizationId, machineId, approvalId, fleetRunId } = query;
  const where = {
    organizationId,
    ...(machineId && { machineId }),
    ...(approvalId && { approvalId }),
    ...(fleetRunId && { fleetRunId }),
    ...(beforeId && { id: LessThan(beforeId) }),
  };
  return manager.find(executionEntity, { where, order: { id: 'DESC' }, take: limit });
}

/** False if its request is stored already. */
export async function insertExecution(manager: EntityManager, execution: StoredExecution): Promise<boolean> {
  try {
    await insertExecutions(manager, [execution]);
    return true;
  } catch (error) {
    if (isDuplicateKey(error)) return false;
    throw error;
  }
}

export async function insertExecutions(manager: EntityManager, executions: StoredExecution[]): Promise<void> {
  const rows = executions.map((execution) => ({ ...execution, ...copiedFrom(execution.record) }));
  await table.insert(manager, rows);
}

/** The caller holds its lock. */
export async function updateExecution(
  manager: EntityManager,
  { id }: StoredExecution,
  change: Partial<StoredExecution>,
): Promise<void> {
  await table.update(manager, fieldsOf(change), 'id = ?', [id]);
}

/** Changes those that are still at the revision of `before`, and says whether all were. */
export async function updateExecutions(
  manager: EntityManager,
  updates: { before: StoredExecution; change: Partial<StoredExecution>; output?: Output }[],
): Promise<boolean> {
  const rows = updates.map(({ before: { id, record }, change, output }) => ({
    where: { id, revision: record.revision },
    change: fieldsOf(change, output),
  }));
  return (await table.updateEach(manager, rows)) === rows.length;
}

function fieldsOf(change: Partial<StoredExecution>, output?: Output): Partial<ExecutionRow> {
  return {
    ...change,
    ...(change.record && copiedFrom(change.record)),
    ...(output && { stdout: Buffer.from(output.stdout), stderr: Buffer.from(output.stderr), outputTime: new Date() }),
  };
}

/** Binds a dispatched execution to one start of its agent, before that agent hears of it. */
export function claimExecution(
  manager: EntityManager,
  id: string,
  claim: Pick<StoredExecution, 'instanceId' | 'dueTime'>,
): Promise<boolean> {
  return table.update(manager, claim, `id = ? AND state = 'EXECUTION_STATE_RUNNING' AND instance_id = ''`, [id]);
}
