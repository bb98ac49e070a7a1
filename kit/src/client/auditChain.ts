// The audit chain's format. svc-audit writes it, and the CLI verifies an export with no server.
import { createPublicKey, verify } from 'node:crypto';
import type { Checkpoint, Event, VerifyChainResponse } from '@nythronix/proto/audit';
import { phrase, type Phrase, problemFields, SILENCE } from '../common/phrase.ts';
import { digestOf } from './ids.ts';

/** Its details give, for each masked event's sequence number, the hash of that event's new details. */
export const MASKED_ACTION = 'audit.masked';

export interface ChainHead {
  organizationId: string;
  sequence: number;
  hash: string;
}

export function hashDetails(details: Record<string, string>): string {
  return digestOf(...Object.entries(details).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function hashEvent(event: Event): string {
  const { previousHash, sequence, id, time, action, actor, subjectId, channelId, machineId, detailsHash } = event;
  const who = [actor?.kind, actor?.id, actor?.name, actor?.operatorId];
  return digestOf(
    event.organizationId,
    previousHash,
    sequence,
    id,
    time,
    action,
    who,
    subjectId,
    channelId,
    machineId,
    detailsHash,
  );
}

/** The bytes that a checkpoint's signature covers. */
export function checkpointStatement({ organizationId, sequence, hash, time }: Checkpoint): Buffer {
  return Buffer.from(JSON.stringify(['nythronix checkpoint', organizationId, sequence, hash, time]));
}

export function isSignedBy(publicKey: string, checkpoint: Checkpoint): boolean {
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: publicKey } });
    return verify(null, checkpointStatement(checkpoint), key, Buffer.from(checkpoint.signature, 'base64url'));
  } catch {
    return false;
  }
}

/** Walks events from the first, and names the first that does not fit. The chain must pass through each known head. */
export async function verifyChain(
  events: AsyncIterable<Event> | Iterable<Event>,
  knownHeads: ChainHead[],
): Promise<VerifyChainResponse> {
  const problems = new Map<number, Phrase>();
  /** Events whose details are not the original ones, until a masking accounts for them. */
  const altered = new Map<number, string>();
  const masked = new Set<number>();
  let [count, previousHash] = [0, ''];

  for await (const event of events) {
    const sequence = ++count;
    const note = (problem: Phrase): unknown => problems.size === 0 && problems.set(sequence, problem);
    if (event.sequence !== sequence) note(phrase('chain.misplaced', { sequence: event.sequence }));
    else if (event.hash !== hashEvent(event)) note(phrase('chain.edited'));
    else if (event.previousHash !== previousHash) note(phrase('chain.unlinked'));
    else if (knownHeads.some((head) => head.sequence === sequence && head.hash !== event.hash)) {
      note(phrase('chain.rewritten'));
    }
    previousHash = event.hash;

    const detailsHash = hashDetails(event.details);
    if (detailsHash !== event.detailsHash) altered.set(event.sequence, detailsHash);
    else if (event.action === MASKED_ACTION) {
      for (const [at, hash] of Object.entries(event.details))
        if (altered.get(Number(at)) === hash) masked.add(Number(at));
    }
  }

  for (const sequence of altered.keys())
    if (!masked.has(sequence)) problems.set(sequence, phrase('chain.details_edited'));
  if (problems.size === 0 && knownHeads.some((head) => head.sequence > count)) {
    problems.set(count + 1, phrase('chain.cut'));
  }
  const [firstBadSequence, problem] = [...problems].sort(([a], [b]) => a - b)[0] ?? [0, SILENCE];
  return { whole: problems.size === 0, eventCount: count, firstBadSequence, ...problemFields(problem) };
}
