import { notFound, type NyxError } from '@nythronix/kit/common/errors';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { type Principal, seesAll } from '@nythronix/kit/service/principal';
import { Execution, type GetExecutionRequest, type ListExecutionsRequest } from '@nythronix/proto/exec';
import type { EntityManager } from 'typeorm';
import { findExecution, listExecutions } from '../../store/executions.ts';
import type { Askers } from '../askers.ts';
import { withStoredOutput } from './records.ts';

export function executionNotFound(): NyxError {
  return notFound('exec.not_found', 'There is no such execution. Check its id.');
}

/** Reading what ran. */
export class History {
  private readonly manager: EntityManager;
  private readonly askers: Askers;

  constructor(manager: EntityManager, askers: Askers) {
    this.manager = manager;
    this.askers = askers;
  }

  async get(reader: Principal, { executionId, taskId }: GetExecutionRequest): Promise<Execution> {
    const asker = await this.askers.ofCall(reader, taskId);
    const stored = await findExecution(this.manager, { organizationId: reader.organizationId, id: executionId });
    const isOwn = stored?.record.requester?.id === reader.id && stored.record.taskId === asker.taskId;
    if (!stored || !(seesAll(reader) || isOwn)) throw executionNotFound();
    return withStoredOutput(this.manager, stored);
  }

  list(organizationId: string, request: ListExecutionsRequest): Promise<Page<Execution>> {
    return readPage<Execution>(request, {
      read: async (beforeId, limit) =>
        (await listExecutions(this.manager, { ...request, organizationId }, { beforeId, limit })).map(
          ({ record }) => record,
        ),
      cursorOf: (execution) => execution.id,
      bytesOf: (execution) => Execution.encode(execution).finish().length,
    });
  }
}
