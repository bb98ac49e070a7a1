// Reading what ran.
import { notFound } from '@nythronix/kit/common/errors';
import { matchesSelector } from '@nythronix/kit/common/labels';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { type Principal, seesAll } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import { Execution, type ListExecutionsRequest } from '@nythronix/proto/exec';
import { findExecution, listExecutions } from '../../store/executions.ts';
import { findMachines } from '../../store/machines.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { withStoredOutput } from './records.ts';

export async function getExecution(
  session: Session,
  reader: Principal,
  id: string,
  context: RequestContext,
): Promise<Execution> {
  const stored = await findExecution(session, { organizationId: reader.organizationId, id });
  const isOwn = stored?.record.requester?.id === reader.id && stored.record.taskId === context.taskId;
  if (!stored || !(seesAll(reader) || isOwn || (await isInScope(session, stored.record, context)))) {
    throw notFound('exec.not_found');
  }
  return withStoredOutput(session, stored);
}

/** A worker reads what ran in the channels of its memory, on machines that its selector matches now. */
async function isInScope(session: Session, record: Execution, context: RequestContext): Promise<boolean> {
  const { organizationId, requester, reach, readableChannelIds } = context;
  if (!readableChannelIds?.includes(record.channelId)) return false;
  if (Object.keys(reach).length === 0) return true;
  if (record.skillCall) return record.requester?.id === requester.id;
  const [machine] = await findMachines(session, organizationId, [record.machineId]);
  return machine !== undefined && matchesSelector(machine.labels, reach);
}

export function listPage(
  session: Session,
  query: ListExecutionsRequest & { organizationId: string },
): Promise<Page<Execution>> {
  return readPage<Execution>(query, {
    read: async (beforeId, limit) =>
      (await listExecutions(session, query, { beforeId, limit })).map(({ record }) => record),
    cursorOf: (execution) => execution.id,
    bytesOf: (execution) => Execution.encode(execution).finish().length,
  });
}
