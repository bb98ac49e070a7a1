import { notFound, type NyxError, refused } from '@nythronix/kit/common/errors';
import { type Labels, matchesSelector } from '@nythronix/kit/common/labels';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import { needsPlanAgent, PLAN_CAPABILITY } from '@nythronix/kit/common/plans';
import type { Approval } from '@nythronix/proto/approval';
import type { StoredMachine } from '../../store/machines.ts';

export function conflictOf({ conflict, conflictUntil }: StoredMachine, now: Date): Phrase | undefined {
  return conflictUntil && conflictUntil > now ? conflict : undefined;
}

/** A machine beyond a worker's reach looks like one that does not exist. */
export function reachRefusal(
  machine: StoredMachine | undefined,
  reference: string,
  reach: Labels,
): NyxError | undefined {
  if (!machine || !matchesSelector(machine.labels, reach)) {
    return notFound('machine.not_found/named', { machine: reference.trim() });
  }
  return machine.revoked ? machineRevoked(machine.name) : undefined;
}

export function machineRevoked(name: string): NyxError {
  return refused('machine.revoked', { machine: name });
}

export function offlineRefusal({ name, replicaId, lastSeenTime }: StoredMachine): NyxError | undefined {
  if (replicaId) return undefined;
  const seen = lastSeenTime
    ? phrase('machine.last_seen', { time: `${lastSeenTime.toISOString().slice(0, 19)}Z` })
    : phrase('machine.never_seen');
  return refused('machine.offline', { machine: name, seen });
}

export function changeRefusal(machine: StoredMachine, now: Date): NyxError | undefined {
  const { name, facts } = machine;
  if (facts.readsOnly) return refused('machine.reads_only', { machine: name });
  if (conflictOf(machine, now)) return refused('machine.cloned', { machine: name, conflict: machine.conflict });
  return undefined;
}

export function agentAgeRefusal(machine: StoredMachine, card: Pick<Approval, 'plan'>): NyxError | undefined {
  return needsPlanAgent(card) ? tooOldRefusal(machine, PLAN_CAPABILITY) : undefined;
}

/** The one refusal for every feature that an agent is too old for. */
export function tooOldRefusal(machine: StoredMachine, capability: string): NyxError | undefined {
  if (machine.facts.capabilities.includes(capability)) return undefined;
  // An agent that has never connected has not said what it can do.
  return machine.lastSeenTime ? refused('machine.agent_too_old', { machine: machine.name }) : offlineRefusal(machine);
}

export function throwIf(refusal: NyxError | undefined): void {
  if (refusal) throw refusal;
}
