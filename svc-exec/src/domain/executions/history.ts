// Reading what ran.
import { notFound } from '@nythronix/kit/common/errors';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { type Principal, seesAll } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import { Execution, type ListExecutionsRequest } from '@nythronix/proto/exec';
import { findExecution, listExecutions } from '../../store/executions.ts';
import { withStoredOutput } from './records.ts';

/** `taskId` is a worker's confirmed task, and empty for anyone else. */
export async function getExecution(
  session: Session,
  reader: Principal,
  id: string,
  taskId: string,
): Promise<Execution> {
  const stored = await findExecution(session, { organizationId: reader.organizationId, id });
  const isOwn = stored?.record.requester?.id === reader.id && stored.record.taskId === taskId;
  if (!stored || !(seesAll(reader) || isOwn)) throw notFound('exec.not_found');
  return withStoredOutput(session, stored);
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
