import { forbidden, unavailable } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Approval, ApprovalInternalServiceDefinition, Target } from '@nythronix/proto/approval';
import { Actor } from '@nythronix/proto/common';
import type { EntityManager } from 'typeorm';
import type { StoredExecution } from '../store/executions.ts';
import { findMachine } from '../store/machines.ts';
import { type Asker, askerFor } from './askers.ts';
import type { Commands } from './executions/commands.ts';
import type { Gate } from './executions/gate.ts';
import { awaitsDispatch, newExecution } from './executions/records.ts';
import { machineRevoked, whyNoChanges, whyOffline } from './machines/readiness.ts';
import { type Patience, startDueTime } from './patience.ts';

interface Dependencies {
  manager: EntityManager;
  approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;
  gate: Gate;
  commands: Commands;
  patience: Patience;
}

function askerOf(organizationId: string, { requester = Actor.create(), channelId, taskId }: Approval): Asker {
  return askerFor(organizationId, requester, channelId, taskId);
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
    return newExecution(
      askerOf(organizationId, approval),
      { machineId, machineName, command, reason, timeoutSecs, approvalId, fleetRunId },
      { requestKey, requestHash: requestKey, audience: 'channel', dueTime: startDueTime(this.dependencies.patience) },
    );
  }

  /** For /run. The outbox repeats the call for as long as it fails. */
  async startSingle(organizationId: string, approval: Approval): Promise<void> {
    const [target] = approval.targets;
    if (!target) return;
    const pending = this.pendingFor(organizationId, approval, target);
    const { execution } = await this.dependencies.commands.storeOnce(pending);
    if (!(await this.launch(execution, approval))) {
      throw unavailable('service.unavailable', `${target.machineName} is reconnecting.`);
    }
  }

  /** False while it waits for its machine to reconnect. */
  async launch(pending: StoredExecution, approval: Approval): Promise<boolean> {
    const { manager, approvals, gate } = this.dependencies;
    if (!awaitsDispatch(pending)) return true;
    const { organizationId, record } = pending;
    const { machineId } = record;
    const [machine, { classification }] = await Promise.all([
      findMachine(manager, organizationId, machineId),
      gate.classify(organizationId, record.command),
    ]);
    const isGone = !machine || machine.revoked;
    const offline = isGone ? undefined : whyOffline(machine);
    if (offline && pending.dueTime > new Date()) return false;

    const denial =
      classification?.verdict === 'VERDICT_DENIED' ? forbidden('policy.denied', classification.reason) : undefined;
    const refusal = isGone
      ? machineRevoked(record.machineName)
      : (denial ?? offline ?? whyNoChanges(machine, approval.guard));
    const issueToken = async (): Promise<string> =>
      (await approvals.issueGrant({ approvalId: approval.id, machineId }, { organizationId })).token;
    await (refusal
      ? gate.refuse(pending, refusal)
      : gate.redeem(pending, askerOf(organizationId, approval), machine, issueToken));
    return true;
  }
}
