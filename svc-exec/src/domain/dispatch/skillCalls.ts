import { digestOf, requestKeyOf } from '@nythronix/kit/client/ids';
import { notFound } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import {
  type BeginSkillCallRequest,
  type BeginSkillCallResponse,
  type Execution,
  type FinishSkillCallRequest,
  Outcome,
} from '@nythronix/proto/exec';
import { findExecution } from '../../store/executions.ts';
import { refusalIn, withStoredOutput } from '../executions/records.ts';
import type { ExecutionWriter } from '../executions/writer.ts';
import { throwIf } from '../machines/readiness.ts';
import type { RequestContexts } from '../requests/requestContext.ts';
import type { Commands } from './commands.ts';
import type { Gate } from './gate.ts';

interface Dependencies {
  database: Database;
  contexts: RequestContexts;
  gate: Gate;
  commands: Commands;
  writer: ExecutionWriter;
}

/** MCP calls take the same gate, trace and audit as commands, though the worker makes them itself. */
export class SkillCalls {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async begin(worker: Principal, request: BeginSkillCallRequest): Promise<BeginSkillCallResponse> {
    const { database, contexts, gate, commands, writer } = this.dependencies;
    const { skillCall, taskId, token } = request;
    const context = await contexts.ofCall(worker, taskId);
    const identity = { requestKey: requestKeyOf(worker, request.requestId), requestHash: digestOf(skillCall, taskId) };
    const pending = writer.draft(context, { skillCall }, identity);
    const { execution, isNew } = await (token
      ? commands.redeem(pending, context, undefined, token)
      : writer.create(pending, gate.dispatchOfSkillRead()));
    throwIf(refusalIn(execution));
    return { execution: await withStoredOutput(database, execution), repeatedRequest: !isNew };
  }

  async finish({ organizationId, id: reporterId }: Principal, request: FinishSkillCallRequest): Promise<Execution> {
    const { database, writer } = this.dependencies;
    const stored = await findExecution(database, { organizationId, id: request.executionId });
    if (!stored?.record.skillCall || stored.record.requester?.id !== reporterId) throw notFound('exec.not_found');
    const stdout = Buffer.from(request.output);
    const durationMs = Math.min(Math.max(0, Number(database.clock.now()) - Number(stored.record.createTime)), 2 ** 31);
    const outcome = Outcome.create({
      exitCode: Number(request.failed),
      stdout,
      outputBytes: stdout.length,
      durationMs,
    });
    const written = await writer.apply(stored, { type: 'report', reporterId, end: { outcome } });
    return withStoredOutput(database, written!.execution);
  }
}
