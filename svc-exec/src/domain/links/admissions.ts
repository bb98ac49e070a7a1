import type { Database } from '@nythronix/kit/service/store/database';
import { NyxError, refused, unavailable } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { type Hello, MachineFacts } from '@nythronix/proto/exec';
import pLimit from 'p-limit';
import { lockMachines, type StoredMachine, updateMachine } from '../../store/machines.ts';
import { conflictOf, machineRevoked } from '../machines/readiness.ts';
import type { Replica } from './replica.ts';

const REMEMBERED_INSTANCES = 16;
/** A refused agent dials again within a minute, so a clone that is silent for this long has gone. */
const CONFLICT_MS = 90_000;
/** Thousands may dial at once, and must leave database connections for commands and for the lease. */
const COMMITS_AT_ONCE = 5;
const ARRIVALS_PER_COMMIT = 50;

export interface Admission {
  machine: StoredMachine;
  wasOnline: boolean;
}

interface Arrival {
  agent: Principal;
  hello: Hello;
  signal: AbortSignal;
  resolve: (admission: Admission) => void;
  reject: (error: unknown) => void;
}

/** Gives machines' links to the agents that have dialled. Those that had to wait share a commit. */
export class Admissions {
  private readonly database: Database;
  private readonly replica: Replica;
  private readonly waiting: Arrival[] = [];
  private readonly inTurn = pLimit(COMMITS_AT_ONCE);

  constructor(database: Database, replica: Replica) {
    this.database = database;
    this.replica = replica;
  }

  admit(agent: Principal, hello: Hello, signal: AbortSignal): Promise<Admission> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ agent, hello, signal, resolve, reject });
      void this.inTurn(() => this.admitWaiting());
    });
  }

  private async admitWaiting(): Promise<void> {
    const arrivals = this.waiting.splice(0, ARRIVALS_PER_COMMIT).filter(({ signal, reject }) => {
      if (signal.aborted) reject(signal.reason);
      return !signal.aborted;
    });
    if (arrivals.length === 0) return;
    try {
      const results = await this.database.transaction((transaction) =>
        admitAll(transaction, arrivals, this.replica.id),
      );
      for (const [{ resolve, reject }, result] of results) {
        if (result instanceof NyxError) reject(result);
        else resolve(result);
      }
    } catch (error) {
      for (const { reject } of arrivals) reject(error);
    }
  }
}

async function admitAll(
  transaction: Transaction,
  arrivals: Arrival[],
  replicaId: string,
): Promise<Map<Arrival, Admission | NyxError>> {
  const locked = await lockMachines(
    transaction.manager,
    arrivals.map(({ agent }) => agent.id),
  );
  const results = new Map<Arrival, Admission | NyxError>();
  for (const arrival of arrivals) {
    const { agent, hello } = arrival;
    const machine = locked.find(({ id, organizationId }) => id === agent.id && organizationId === agent.organizationId);
    const result = machine
      ? await admitOne(transaction, machine, hello, replicaId)
      : unavailable('service.unavailable', 'This machine is not registered yet. Try again.');
    // A clone may be further down the same list.
    if (machine && !(result instanceof NyxError)) Object.assign(machine, result.machine);
    results.set(arrival, result);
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
  hello: Hello,
  replicaId: string,
): Promise<Admission | NyxError> {
  if (before.revoked) return machineRevoked(before.name);
  const { instanceId, facts = MachineFacts.create() } = hello;
  const wasOnline = before.replicaId !== '';
  const position = before.instanceIds.indexOf(instanceId);
  if (wasOnline && position !== 0 && conflictOf(before)) {
    await updateMachine(transaction.manager, before.id, { conflictUntil: new Date(Date.now() + CONFLICT_MS) });
    return refused('machine.cloned', before.conflict);
  }
  const change = {
    facts,
    canGuard: hello.capabilities.includes('guard'),
    replicaId,
    linkNumber: before.linkNumber + 1,
    instanceIds: [...new Set([instanceId, ...before.instanceIds])].slice(0, REMEMBERED_INSTANCES),
    lastSeenTime: new Date(),
    ...(wasOnline && position > 0 && reportClone(transaction, before, facts)),
  };
  await updateMachine(transaction.manager, before.id, change);
  return { machine: { ...before, ...change }, wasOnline };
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
    conflict: `Two agents, on the hosts ${hosts}, use the credential of ${name}. Enrol the copy with a token of its own.`,
    conflictUntil: new Date(Date.now() + CONFLICT_MS),
  };
}
