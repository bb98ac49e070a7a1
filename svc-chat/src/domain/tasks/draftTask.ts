import type { Message } from '@nythronix/proto/chat';
import { findBySequences } from '../../store/messages.ts';
import type { TaskRow } from '../../store/tasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';

export function asksForDraft({ notice }: Message): boolean {
  return notice?.code === 'postmortem.requested';
}

/** Whether the task's job is the draft of a postmortem. */
export async function isDraftTask(channel: LockedChannel, { threadId, firstSequence }: TaskRow): Promise<boolean> {
  return threadId !== '' && (await findBySequences(channel.transaction, channel, [firstSequence])).some(asksForDraft);
}
