import { notFound, type NyxError } from '@nythronix/kit/common/errors';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { type Principal, seesAll } from '@nythronix/kit/service/principal';
import { Execution, type GetExecutionRequest, type ListExecutionsRequest } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import { findExecution, listExecutions } from '../../store/executions.ts';
import type { RequestContexts } from '../requests/requestContext.ts';
import { withStoredOutput } from './records.ts';

export function executionNotFound(): NyxError {
  return notFound('exec.not_found', 'There is no such execution. Check its id.');
}

/** Reading what ran. */
export class History {
  private readonly session: Session;
  private readonly contexts: RequestContexts;

  constructor(session: Session, contexts: RequestContexts) {
    this.session = session;
    this.contexts = contexts;
  }

  async get(reader: Principal, { executionId, taskId }: GetExecutionRequest): Promise<Execution> {
    const context = await this.contexts.ofCall(reader, taskId);
    const stored = await findExecution(this.session, { organizationId: reader.organizationId, id: executionId });
    const isOwn = stored?.record.requester?.id === reader.id && stored.record.taskId === context.taskId;
    if (!stored || !(seesAll(reader) || isOwn)) throw executionNotFound();
    return withStoredOutput(this.session, stored);
  }

  list(organizationId: string, request: ListExecutionsRequest): Promise<Page<Execution>> {
    return readPage<Execution>(request, {
      read: async (beforeId, limit) =>
        (await listExecutions(this.session, { ...request, organizationId }, { beforeId, limit })).map(
          ({ record }) => record,
        ),
      cursorOf: (execution) => execution.id,
      bytesOf: (execution) => Execution.encode(execution).finish().length,
    });
  }
}
