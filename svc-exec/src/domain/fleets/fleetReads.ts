import { invalid, type NyxError } from '@nythronix/kit/common/errors';
import { digestOf, requestKeyOf } from '@nythronix/kit/client/ids';
import type { Platform } from '@nythronix/kit/service/platform';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import {
  type ExecFleetRequest,
  ExecInternalServiceDefinition,
  type FleetRun,
  type RunFromChannelRequest,
} from '@nythronix/proto/exec';
import type { EntityManager } from 'typeorm';
import { findExecution, insertExecutions, type StoredExecution } from '../../store/executions.ts';
import { findParts, findRunByRequest, insertFleetRun, type StoredFleetRun } from '../../store/fleetRuns.ts';
import type { StoredMachine } from '../../store/machines.ts';
import type { Asker } from '../askers.ts';
import type { Cancellations } from '../executions/cancellations.ts';
import { ended } from '../executions/endings.ts';
import type { Gate, ReadPermit } from '../executions/gate.ts';
import { hasEnded, newExecution, refusalIn, requireSameRequest } from '../executions/records.ts';
import type { Deliveries } from '../links/deliveries.ts';
import { throwIf, whyOffline } from '../machines/readiness.ts';
import { selectMachines } from '../machines/selectMachines.ts';
import { describeRun } from './describeRun.ts';
import { newRun, reviseRun } from './reviseRun.ts';

/** Each machine's audit event holds the command and the reason, and they are all committed together. */
const MAX_AUDITED_BYTES = 4 * 2 ** 20;
const POLL_MS = 1000;

interface Dependencies {
  platform: Platform;
  gate: Gate;
  deliveries: Deliveries;
  cancellations: Cancellations;
}

/** One read on many machines: classified once, and dispatched to all in one commit. */
export class FleetReads {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  async start(
    asker: Asker,
    request: ExecFleetRequest,
    runMessage: RunFromChannelRequest | null = null,
  ): Promise<StoredFleetRun> {
    const { platform, gate, deliveries, cancellations } = this.dependencies;
    const { database } = platform;
    const { organizationId, requester, channelId, taskId } = asker;
    const { command, reason, timeoutSecs } = request;
    const selector = request.selector.trim();
    const identity = {
      requestKey: requestKeyOf({ organizationId, id: requester.id }, request.requestId),
      requestHash: digestOf(selector, command, timeoutSecs, taskId),
    };
    const findEarlier = async (manager: EntityManager): Promise<StoredFleetRun | null> => {
      const earlier = await findRunByRequest(manager, identity.requestKey);
      if (earlier) requireSameRequest(earlier, identity);
      return earlier;
    };
    const [earlier, verdict] = await Promise.all([
      findEarlier(database.manager),
      gate.classify(organizationId, command),
    ]);
    if (earlier) return earlier;

    const machines = await selectMachines(database.manager, asker, selector);
    const permit = await gate.permitRead(asker, { command, selector }, verdict);
    if (Buffer.byteLength(command + reason) * machines.length > MAX_AUDITED_BYTES) {
      throw invalid(
        'request.too_large',
        `The command and its reason are too long for ${machines.length} machines: together they may take 4 MiB.`,
      );
    }
    const fields = { command, selector, reason, requester, channelId, taskId, total: machines.length };
    const draft = newRun(organizationId, fields, { ...identity, plan: null, runMessage });
    const parts = machines.map((machine) => ({
      machine,
      execution: this.partFor(asker, draft, machine, permit, timeoutSecs),
    }));
    const dispatched = parts.filter(({ execution }) => execution.start);

    const run = await database.transaction(async (transaction) => {
      const twin = await findEarlier(transaction.manager);
      if (twin) return twin;
      await insertFleetRun(transaction.manager, draft);
      await insertExecutions(
        transaction.manager,
        parts.map(({ execution }) => execution),
      );
      for (const { execution, machine } of dispatched) gate.announce(transaction, execution, machine);
      return this.advance(transaction, draft);
    });
    if (run.id === draft.id) {
      deliveries.send(dispatched.map(({ execution }) => execution));
      cancellations.watchForStop(asker);
    }
    return run;
  }

  /** If every machine that answered wants a card, so does the run. */
  async awaitEnd({ requestKey }: StoredFleetRun, signal: AbortSignal): Promise<FleetRun> {
    const { database, wakeups } = this.dependencies.platform;
    for await (const _ of wakeups.watch([requestKey], signal, POLL_MS)) {
      const run = await findRunByRequest(database.manager, requestKey);
      if (!run || run.isOpen) continue;
      const described = await describeRun(database.manager, run);
      if (described.succeeded === 0) throwIf(await this.whyCardNeeded(run));
      return described;
    }
    throw signal.reason;
  }

  async whyCardNeeded(
    { id, organizationId }: StoredFleetRun,
    manager = this.dependencies.platform.database.manager,
  ): Promise<NyxError | undefined> {
    const parts = await findParts(manager, id);
    if (parts.some(({ state }) => state !== 'EXECUTION_STATE_REFUSED')) return undefined;
    for (const part of new Map(parts.map((each) => [each.resultKey, each])).values()) {
      const execution = await findExecution(manager, { organizationId, id: part.id });
      if (execution?.record.errorCode === 'approval.required') return refusalIn(execution);
    }
    return undefined;
  }

  /** Brings a locked run up to date with its executions. */
  async advance(transaction: Transaction, run: StoredFleetRun): Promise<StoredFleetRun> {
    const parts = await findParts(transaction.manager, run.id);
    if (!parts.every(hasEnded)) return reviseRun(transaction, run, parts);
    if (run.runMessage && (await this.whyCardNeeded(run, transaction.manager))) {
      transaction.send(ExecInternalServiceDefinition, 'runFromChannel', run.organizationId, run.runMessage);
    }
    return reviseRun(transaction, run, parts, { state: 'FLEET_RUN_STATE_FINISHED' });
  }

  private partFor(
    asker: Asker,
    run: StoredFleetRun,
    machine: StoredMachine,
    permit: ReadPermit,
    timeoutSecs: number,
  ): StoredExecution {
    const { command, reason } = run.record;
    const requestKey = digestOf(run.requestKey, machine.id);
    const pending = newExecution(
      asker,
      { machineId: machine.id, machineName: machine.name, command, reason, timeoutSecs, fleetRunId: run.id },
      { requestKey, requestHash: requestKey, audience: 'channel', dueTime: new Date() },
    );
    const refusal = whyOffline(machine);
    return refusal
      ? { ...pending, ...ended(pending, { refusal }).change }
      : this.dependencies.gate.openRead(pending, machine, permit);
  }
}
