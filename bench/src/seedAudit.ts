import { insertRows, seededTime, sqlTime } from '@nythronix/e2e/seedHistory';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import { hashDetails, hashEvent } from '@nythronix/kit/client/auditChain';
import { newId } from '@nythronix/kit/client/ids';
import { Event } from '@nythronix/proto/audit';

const RARE_EVENTS = 50;

export const SEEDED = {
  commonAction: 'agent.cmd_exec',
  /** Only the oldest events have it. */
  rareAction: 'approval.policy.changed',
  actorId: 'operator-3',
  machineId: 'machine-7',
  channelId: 'channel-1',
};

/** Extends a quiet organization's chain with real hashes, so that it still verifies. */
export async function seedAudit(mesh: TestMesh, organizationId: string, count: number): Promise<void> {
  const [head] = await mesh.sql<{ sequence: string; hash: string }>(
    'SELECT sequence, hash FROM audit_heads WHERE organization_id = ?',
    [organizationId],
  );
  const start = Number(head?.sequence);
  let previousHash = head?.hash;
  await insertRows(mesh, 'audit_events', count, (number) => {
    const details = { command: `journalctl -u app-${number % 97} -n 200`, exit_code: '0' };
    const usualAction = number % 5 === 0 ? 'chat.approval.decided' : SEEDED.commonAction;
    const actor = { kind: 'ACTOR_KIND_OPERATOR', id: `operator-${number % 11}`, name: 'Ada' } as const;
    const event = Event.create({
      organizationId,
      sequence: start + number,
      id: newId(),
      time: seededTime(number, count),
      action: number <= RARE_EVENTS ? SEEDED.rareAction : usualAction,
      actor,
      subjectId: newId(),
      channelId: `channel-${number % 7}`,
      machineId: `machine-${number % 53}`,
      detailsHash: hashDetails(details),
      previousHash,
    });
    previousHash = hashEvent(event);
    return {
      organization_id: organizationId,
      sequence: event.sequence,
      id: event.id,
      time: sqlTime(event.time!),
      action: event.action,
      actor_kind: actor.kind,
      actor_id: actor.id,
      actor_name: actor.name,
      actor_operator_id: '',
      subject_id: event.subjectId,
      channel_id: event.channelId,
      machine_id: event.machineId,
      details: JSON.stringify(details),
      details_hash: event.detailsHash,
      previous_hash: event.previousHash,
      hash: previousHash,
    };
  });
  await mesh.sql('UPDATE audit_heads SET sequence = ?, hash = ? WHERE organization_id = ?', [
    start + count,
    previousHash,
    organizationId,
  ]);
}
