import { notice } from '@nythronix/kit/common/notice';
import type { Message } from '@nythronix/proto/chat';
import { findTasksByOrigin, type TaskRow } from '../../store/tasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { mentionsIn } from './mentionsIn.ts';
import { queueTask } from './taskQueue.ts';

/** For all the work that one message began, so that three workers who name each other cannot multiply it. */
export const MAX_HAND_OFFS = 4;

/** Gives a task to each colleague that an answer names. Those who asked for the first task asked for these too. */
export async function handOff(channel: LockedChannel, task: TaskRow, answer: Message): Promise<void> {
  const mentions = mentionsIn(answer.text);
  const colleagues = (await channel.members()).filter(
    ({ worker }) => worker.id !== task.workerId && mentions.includes(worker.nameKey),
  );
  if (colleagues.length === 0) return;

  const { originId, askedBy, threadId } = task;
  const family = await findTasksByOrigin(channel.transaction, task.organizationId, originId);
  const originSequence = Math.min(...family.map(({ firstSequence }) => firstSequence));
  let handOffs = family.filter(({ firstSequence }) => firstSequence > originSequence).length;
  for (const member of colleagues) {
    if (handOffs++ < MAX_HAND_OFFS) {
      await queueTask(channel, member, { originId, askedBy, threadId, firstSequence: answer.sequence });
    } else {
      const values = { worker: member.worker.name, limit: String(MAX_HAND_OFFS) };
      await channel.append({ ...notice('notice.task.hop_limit', values), threadId }, { isNotable: true });
    }
  }
}
