import type { Database } from '@nythronix/kit/database';
import { NyxError, refused, unavailable } from '@nythronix/kit/errors';
import type { Principal } from '@nythronix/kit/principal';
import type { Transaction } from '@nythronix/kit/transaction';
import { type Hello, MachineFacts } from '@nythronix/proto/exec';
import { lockMachine, type StoredMachine, updateMachine } from '../../store/machines.ts';
import { conflictOf, machineRevoked } from '../machines/readiness.ts';

const REMEMBERED_INSTANCES = 16;
/** A refused agent dials again within a minute, so a clone that is silent for this long has gone. */
const CONFLICT_MS = 90_000;

/**
 * Gives a machine's link to the agent that has dialled. An agent that restarts never returns under an earlier
 * instance id, so one that does has a clone. It gets its link back, and from then on newcomers are refused.
 */
export async function admitAgent(
  database: Database,
  agent: Principal,
  hello: Hello,
  replicaId: string,
): Promise<{ machine: StoredMachine; wasOnline: boolean }> {
  const { instanceId, facts = MachineFacts.create() } = hello;
  const result = await database.transaction(async (transaction) => {
    const before = await lockMachine(transaction.manager, agent);
    if (!before) throw unavailable('service.unavailable', 'This machine is not registered yet. Try again.');
    if (before.revoked) throw machineRevoked(before.name);

    const wasOnline = before.replicaId !== '';
    const position = before.instanceIds.indexOf(instanceId);
    if (wasOnline && position !== 0 && conflictOf(before)) {
      await updateMachine(transaction.manager, before.id, { conflictUntil: new Date(Date.now() + CONFLICT_MS) });
      // Returned and not thrown, so that the update commits.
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
  });
  if (result instanceof NyxError) throw result;
  return result;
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
