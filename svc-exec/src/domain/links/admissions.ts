import { addMs } from '@nythronix/kit/common/clock';
import { NyxError, refused, unavailable } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { type Hello, MachineFacts } from '@nythronix/proto/exec';
import { lockMachines, type StoredMachine, updateMachine } from '../../store/machines.ts';
import { conflictOf, machineRevoked } from '../machines/readiness.ts';
import { probeAddressOf } from '../machines/knownMachines.ts';

const REMEMBERED_INSTANCES = 16;
/** A refused agent dials again within a minute, so a clone that is silent for this long has gone. */
const CONFLICT_MS = 90_000;

interface Admission {
  machine: StoredMachine;
  wasOnline: boolean;
}

export interface Arrival {
  agent: Principal;
  hello: Hello;
  signal: AbortSignal;
}

/** Gives machines' links to the agents that have dialled. */
export async function admitAll(
  transaction: Transaction,
  arrivals: Arrival[],
  replicaId: string,
): Promise<(Admission | NyxError)[]> {
  const ids = arrivals.map(({ agent }) => agent.id);
  const locked = await lockMachines(transaction, ids);
  const results: (Admission | NyxError)[] = [];
  for (const { agent, hello, signal } of arrivals) {
    const machine = locked.find(({ id, organizationId }) => id === agent.id && organizationId === agent.organizationId);
    if (signal.aborted) results.push(unavailable('service.unavailable/hung_up'));
    else if (!machine) results.push(unavailable('service.unavailable/not_registered'));
    else {
      const result = await admitOne(transaction, machine, { agent, hello }, replicaId);
      // A clone may be further down the same list.
      if (!(result instanceof NyxError)) Object.assign(machine, result.machine);
      results.push(result);
    }
  }
  return results;
}

/**
 * An agent that restarts never returns under an earlier instance id, so one that does has a clone. It gets its link
 * back, and from then on newcomers are refused. A refusal is returned and not thrown, so that the commit goes ahead.
 */
async function admitOne(
  transaction: Transaction,
  before: StoredMachine,
  { agent, hello }: Pick<Arrival, 'agent' | 'hello'>,
  replicaId: string,
): Promise<Admission | NyxError> {
  if (before.revoked) return machineRevoked(before.name);
  const { instanceId, facts = MachineFacts.create() } = hello;
  const now = transaction.clock.now();
  const wasOnline = before.replicaId !== '';
  const position = before.instanceIds.indexOf(instanceId);
  if (wasOnline && position !== 0 && conflictOf(before, now)) {
    await updateMachine(transaction, { ...before, conflictUntil: addMs(now, CONFLICT_MS) });
    return refused('machine.cloned', before.conflict);
  }
  const machine = {
    ...before,
    facts,
    seenAddress: probeAddressOf(agent.address),
    replicaId,
    linkNumber: before.linkNumber + 1,
    instanceIds: [...new Set([instanceId, ...before.instanceIds])].slice(0, REMEMBERED_INSTANCES),
    lastSeenTime: now,
    ...(wasOnline && position > 0 && reportClone(transaction, before, facts)),
  };
  await updateMachine(transaction, machine);
  transaction.changed(machine.organizationId, 'machines');
  return { machine, wasOnline };
}

function reportClone(
  transaction: Transaction,
  { id, name, organizationId, facts: rival }: StoredMachine,
  facts: MachineFacts,
): Pick<StoredMachine, 'conflict' | 'conflictUntil'> {
  const hosts = `${facts.hostname} and ${rival.hostname}`;
  transaction.audit(
    organizationId,
    { kind: 'ACTOR_KIND_AGENT', id, name },
    { action: 'agent.clone_detected', subjectId: id, machineId: id, details: { name, hosts } },
  );
  return {
    conflict: phrase('machine.two_agents', { host: facts.hostname, rival: rival.hostname, machine: name }),
    conflictUntil: addMs(transaction.clock.now(), CONFLICT_MS),
  };
}
