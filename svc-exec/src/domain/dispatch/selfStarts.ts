import { addMs } from '@nythronix/kit/common/clock';
import { forbidden, unavailable } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import { policyReason } from '@nythronix/kit/common/policyReason';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Approval, ApprovalInternalServiceDefinition, Target } from '@nythronix/proto/approval';
import { Actor } from '@nythronix/proto/common';
import type { StoredExecution } from '../../store/executions.ts';
import { findMachine } from '../../store/machines.ts';
import type { ExecutionWriter } from '../executions/writer.ts';
import { type RequestContext, contextFor } from '../requests/requestContext.ts';
import type { Gate } from './gate.ts';
import { awaitsDispatch } from '../executions/records.ts';
import { machineRevoked, changeRefusal, offlineRefusal } from '../machines/readiness.ts';

/** How long a retry waits after its agent connects, in case that reports a late success of the earlier attempt. */
const LATE_RESULT_MS = 2000;

interface Dependencies {
  database: Database;
  approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;
  gate: Gate;
  writer: ExecutionWriter;
}

function contextOf(
  organizationId: string,
  { requester = Actor.create(), channelId, threadId, taskId }: Approval,
): RequestContext {
  return { ...contextFor(organizationId, requester, channelId, taskId), threadId };
}

/** Presents the tokens of approvals that run by themselves, on their requester's behalf. */
export class SelfStarts {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  /** The one execution that an approval can have on a target. */
  pendingFor(
    organizationId: string,
    approval: Approval,
    { machineId, machineName }: Target,
    fleetRunId = '',
  ): StoredExecution {
    const { id: approvalId, command, reason, timeoutSecs } = approval;
    const requestKey = digestOf(organizationId, 'approval', approvalId, machineId);
    return this.dependencies.writer.draft(
      contextOf(organizationId, approval),
      { machineId, machineName, command, reason, timeoutSecs, approvalId, fleetRunId },
      { requestKey, requestHash: requestKey },
    );
  }

  /** For /run. The outbox repeats the call for as long as it fails. */
  async startSingle(organizationId: string, approval: Approval): Promise<void> {
    const [target] = approval.targets;
    if (!target) return;
    const pending = this.pendingFor(organizationId, approval, target);
    const { execution } = await this.dependencies.writer.create(pending);
    if (!(await this.launch(execution, approval))) {
      throw unavailable('service.unavailable/reconnecting', { machine: target.machineName });
    }
  }

  /** False while it waits for its machine to reconnect. */
  async launch(pending: StoredExecution, approval: Approval): Promise<boolean> {
    const { database, approvals, gate } = this.dependencies;
    if (!awaitsDispatch(pending)) return true;
    const { organizationId, record } = pending;
    const { machineId } = record;
    const [machine, classified] = await Promise.all([
      findMachine(database, organizationId, machineId),
      // A plan's steps are classified again as its token is spent.
      approval.plan || approval.upgrade ? undefined : gate.classify(organizationId, record.command),
    ]);
    const classification = classified?.classification;
    const isGone = !machine || machine.revoked;
    const offline = isGone ? undefined : offlineRefusal(machine);
    const now = database.clock.now();
    if (offline && pending.dueTime > now) return false;
    const hasJustDialled = machine?.replicaId && addMs(machine.lastSeenTime!, LATE_RESULT_MS) > now;
    if (approval.retryOfId && hasJustDialled) return false;

    const denial =
      classification?.verdict === 'VERDICT_DENIED'
        ? forbidden('policy.denied', policyReason(classification))
        : undefined;
    const refusal = isGone ? machineRevoked(record.machineName) : (denial ?? offline ?? changeRefusal(machine, now));
    const issueToken = async (): Promise<string> =>
      (await approvals.issueGrant({ approvalId: approval.id, machineId }, { organizationId })).token;
    await (refusal
      ? gate.refuse(pending, refusal)
      : gate.redeem(pending, contextOf(organizationId, approval), machine, issueToken));
    return true;
  }
}
