import type { Database } from '@nythronix/kit/service/store/database';
import { digestOf, requestKeyOf } from '@nythronix/kit/client/ids';
import type { Principal } from '@nythronix/kit/service/principal';
import {
  type BeginSkillCallRequest,
  type BeginSkillCallResponse,
  type Execution,
  type FinishSkillCallRequest,
  Outcome,
} from '@nythronix/proto/exec';
import type { Askers } from '../askers.ts';
import { throwIf } from '../machines/readiness.ts';
import { type Patience, startDueTime } from '../patience.ts';
import type { Commands } from './commands.ts';
import type { Endings } from './endings.ts';
import type { Gate } from './gate.ts';
import { executionNotFound } from './history.ts';
import { newExecution, refusalIn, withStoredOutput } from './records.ts';

interface Dependencies {
  database: Database;
  askers: Askers;
  gate: Gate;
  commands: Commands;
  endings: Endings;
  patience: Patience;
}

/** MCP calls take the same gate, trace and audit as commands, though the worker makes them itself. */
export class SkillCalls {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async begin(worker: Principal, request: BeginSkillCallRequest): Promise<BeginSkillCallResponse> {
    const { database, askers, gate, commands, patience } = this.dependencies;
    const { skillCall, taskId, token } = request;
    const asker = await askers.ofCall(worker, taskId);
    const pending = newExecution(
      asker,
      { skillCall },
      {
        requestKey: requestKeyOf(worker, request.requestId),
        requestHash: digestOf(skillCall, taskId),
        audience: 'channel',
        dueTime: startDueTime(patience),
      },
    );
    const stored = await commands.storeOnce(token ? pending : gate.openSkillRead(pending));
    const { execution, isFresh } = token ? await commands.redeem(stored.execution, asker, undefined, token) : stored;
    throwIf(refusalIn(execution));
    return { execution: await withStoredOutput(database.manager, execution), repeatedRequest: !isFresh };
  }

  async finish({ organizationId, id: workerId }: Principal, request: FinishSkillCallRequest): Promise<Execution> {
    const { database, endings } = this.dependencies;
    const stdout = Buffer.from(request.output);
    const stored = await endings.end({ organizationId, id: request.executionId }, ({ record }) => {
      if (!record.skillCall || record.requester?.id !== workerId) throw executionNotFound();
      if (record.state !== 'EXECUTION_STATE_RUNNING' && record.state !== 'EXECUTION_STATE_UNKNOWN') return undefined;
      const durationMs = Math.min(Math.max(0, Date.now() - Number(record.createTime)), 2 ** 31);
      return {
        outcome: Outcome.create({ exitCode: Number(request.failed), stdout, outputBytes: stdout.length, durationMs }),
      };
    });
    if (!stored) throw executionNotFound();
    return withStoredOutput(database.manager, stored);
  }
}
