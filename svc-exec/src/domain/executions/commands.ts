import type { Database } from '@nythronix/kit/service/store/database';
import type { NyxError } from '@nythronix/kit/common/errors';
import { digestOf, requestKeyOf } from '@nythronix/kit/client/ids';
import type { ExecRequest, RunFromChannelRequest } from '@nythronix/proto/exec';
import { type Audience, findByRequest, insertExecution, type StoredExecution } from '../../store/executions.ts';
import { findMachine, nameKeyOf, type StoredMachine } from '../../store/machines.ts';
import type { Asker } from '../askers.ts';
import type { Deliveries } from '../links/deliveries.ts';
import { whyNoChanges, whyOffline, whyOutOfReach } from '../machines/readiness.ts';
import { type Patience, startDueTime } from '../patience.ts';
import type { Cancellations } from './cancellations.ts';
import type { Gate, Passage } from './gate.ts';
import { awaitsDispatch, newExecution, requireSameRequest } from './records.ts';

interface Dependencies {
  database: Database;
  gate: Gate;
  deliveries: Deliveries;
  cancellations: Cancellations;
  patience: Patience;
}

export interface Origin {
  caller: { organizationId: string; id: string };
  asking: Asker | Promise<Asker>;
  audience: Audience;
  runMessage?: RunFromChannelRequest;
}

/** One command for one machine, at most once for each request_id. */
export class Commands {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async submit({ caller, asking, audience, runMessage }: Origin, request: ExecRequest): Promise<Passage> {
    const { database, gate, deliveries, cancellations, patience } = this.dependencies;
    const { command, reason, timeoutSecs, taskId } = request;
    const token = request.token.trim();
    // The token is left out: a repeat may no longer have it.
    const identity = {
      requestKey: requestKeyOf(caller, request.requestId),
      requestHash: digestOf(nameKeyOf(request.machine), command, timeoutSecs, taskId),
    };
    const [asker, verdict, machine] = await Promise.all([
      asking,
      gate.classify(caller.organizationId, command),
      findMachine(database.manager, caller.organizationId, request.machine),
    ]);
    // A repeat gets its first answer even if it would be refused now. Others are caught as they are stored.
    const isDenied = verdict.classification?.verdict === 'VERDICT_DENIED';
    const mayPass = token ? !isDenied : verdict.classification?.verdict === 'VERDICT_AUTO';
    const obstacle = whyNotNow(machine, request.machine, asker, Boolean(token));
    const earlier = obstacle || !mayPass ? await findByRequest(database.manager, identity.requestKey) : null;
    if (earlier) requireSameRequest(earlier, identity);
    if (earlier && !(token && awaitsDispatch(earlier))) return { execution: earlier, isFresh: false };
    const subject = { machineId: machine?.id, machineName: machine?.name ?? request.machine, command };
    if (obstacle && token) return gate.turnAway(asker, subject, obstacle);
    if (obstacle || !machine) throw obstacle;

    const storing = { ...identity, audience, runMessage, dueTime: startDueTime(patience) };
    const pending = newExecution(asker, { ...subject, reason, timeoutSecs }, storing);

    if (token && mayPass) return this.redeem((await this.storeOnce(pending)).execution, asker, machine, token);
    const passage = await this.storeOnce(
      gate.openRead(pending, machine, await gate.permitRead(asker, subject, verdict)),
      machine,
    );
    if (passage.isFresh) {
      deliveries.send([passage.execution]);
      cancellations.watchForStop(asker);
    }
    return passage;
  }

  /** Stores an execution, with its audit event if it is open. A racing twin's execution wins. */
  async storeOnce(execution: StoredExecution, machine?: StoredMachine): Promise<Passage> {
    const { database, gate } = this.dependencies;
    const isFresh =
      execution.record.state === 'EXECUTION_STATE_PENDING'
        ? await insertExecution(database.manager, execution)
        : await database.transaction(async (transaction) => {
            const isStored = await insertExecution(transaction.manager, execution);
            if (isStored) gate.announce(transaction, execution, machine);
            return isStored;
          });
    if (isFresh) return { execution, isFresh };
    const twin = (await findByRequest(database.manager, execution.requestKey))!;
    requireSameRequest(twin, execution);
    return { execution: twin, isFresh };
  }

  async redeem(
    execution: StoredExecution,
    asker: Asker,
    machine: StoredMachine | undefined,
    token: string,
  ): Promise<Passage> {
    // The name may have passed to another machine since the first attempt.
    const isResumable = awaitsDispatch(execution) && execution.record.machineId === (machine?.id ?? '');
    const passage = isResumable && (await this.dependencies.gate.redeem(execution, asker, machine, () => token));
    return passage || { execution, isFresh: false };
  }
}

function whyNotNow(
  machine: StoredMachine | undefined,
  reference: string,
  asker: Asker,
  isChange: boolean,
): NyxError | undefined {
  const outOfReach = whyOutOfReach(machine, reference, asker.reach);
  if (outOfReach || !machine) return outOfReach;
  return whyOffline(machine) ?? (isChange ? whyNoChanges(machine) : undefined);
}
