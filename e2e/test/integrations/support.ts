import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { eventually } from '../../src/eventually.ts';

export async function history(operator, channel) {
  return (await operator.client(ChannelServiceDefinition).listMessages({ channel: channel.id, pageSize: 500 }))
    .messages;
}

/** Waits until the audit log holds these actions on a subject, and returns its events. */
export function audited(operator, subjectId, actions) {
  return eventually(async () => {
    const { events } = await operator.client(AuditServiceDefinition).listEvents({ pageSize: 500 });
    const own = events.filter((event) => event.subjectId === subjectId);
    return actions.every((action) => own.some((event) => event.action === action)) && own;
  });
}
