import { newId } from '@nythronix/kit/client/ids';
import { notice } from '@nythronix/kit/common/notice';
import type { Message } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import type { Member } from '../../store/members.ts';
import { isPersonWaiting } from '../../store/tasks.ts';
import { findWorkersByNames } from '../../store/workers.ts';
import type { Entry, EntryOptions, LockedChannel } from '../log/lockedChannel.ts';
import { mentionsIn } from './mentionsIn.ts';
import { obstacleOf, queueTask, steerTask } from './taskQueue.ts';

interface Addressees {
  members: Member[];
  /** Workers of the organization that were named, and are not in the channel. */
  absentNames: string[];
}

/** Those that the text names with @, or else the lead. */
export async function addresseesOf(channel: LockedChannel, text: string): Promise<Addressees> {
  const everyone = await channel.members();
  const mentions = mentionsIn(text);
  const members = everyone.filter(({ worker }) => mentions.includes(worker.nameKey));
  const unmatched = mentions.filter((mention) => !members.some(({ worker }) => worker.nameKey === mention));
  const absent =
    unmatched.length > 0 ? await findWorkersByNames(channel.transaction, channel.organizationId, unmatched) : [];
  const namesNobody = members.length + absent.length === 0;
  return { members: namesNobody ? everyone.slice(0, 1) : members, absentNames: absent.map(({ name }) => name) };
}

/** Logs a person's message. For each worker that it addresses, it steers the running task or makes a new one. */
export async function routeMessage(
  channel: LockedChannel,
  entry: Entry & { text: string; author: Actor },
  options: EntryOptions,
): Promise<Message> {
  const { members, absentNames } = await addresseesOf(channel, entry.text);
  const routes: { member: Member; steers: boolean; taskId: string }[] = [];
  for (const member of members) {
    // Steering would let it overtake a message that waits, which it may be about.
    const steers =
      member.runningTaskId !== '' && !obstacleOf(member) && !(await isPersonWaiting(channel.transaction, member));
    routes.push({ member, steers, taskId: steers ? member.runningTaskId : newId() });
  }
  const message = await channel.append({ ...entry, taskId: routes[0]?.taskId }, options);
  const { id: originId, sequence } = message;
  for (const { member, steers, taskId } of routes) {
    if (steers) await steerTask(channel, member, sequence, entry.author);
    else await queueTask(channel, member, { id: taskId, originId, firstSequence: sequence, askedBy: [entry.author] });
  }
  for (const worker of absentNames) await channel.append(notice('notice.worker.not_member', { worker }));
  return message;
}
