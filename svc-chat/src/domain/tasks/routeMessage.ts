import { newId } from '@nythronix/kit/client/ids';
import type { Message } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { In } from 'typeorm';
import type { Seat } from '../../store/members.ts';
import { isPersonWaiting } from '../../store/tasks.ts';
import { workerEntity } from '../../store/workers.ts';
import type { Entry, EntryOptions, LockedChannel } from '../channels/lockedChannel.ts';
import { notice } from '../log/notices.ts';
import { mentionsIn } from './mentionsIn.ts';
import { obstacleOf, queueTask, steerTask } from './taskQueue.ts';

interface Addressees {
  seats: Seat[];
  /** Workers of the organization that were named, and are not in the channel. */
  absentNames: string[];
}

/** Those that the text names with @, or else the lead. */
export async function addresseesOf(channel: LockedChannel, text: string): Promise<Addressees> {
  const members = await channel.seats();
  const mentions = mentionsIn(text);
  const seats = members.filter(({ worker }) => mentions.includes(worker.nameKey));
  const unmatched = mentions.filter((mention) => !seats.some(({ worker }) => worker.nameKey === mention));
  const absent =
    unmatched.length > 0
      ? await channel.manager.findBy(workerEntity, { organizationId: channel.organizationId, nameKey: In(unmatched) })
      : [];
  const namesNobody = seats.length + absent.length === 0;
  return { seats: namesNobody ? members.slice(0, 1) : seats, absentNames: absent.map(({ name }) => name) };
}

/** Logs a person's message. For each worker that it addresses, it steers the running task or makes a new one. */
export async function routeMessage(
  channel: LockedChannel,
  entry: Entry & { text: string; author: Actor },
  options: EntryOptions,
): Promise<Message> {
  const { seats, absentNames } = await addresseesOf(channel, entry.text);
  const routes: { seat: Seat; steers: boolean; taskId: string }[] = [];
  for (const seat of seats) {
    // Steering would let it overtake a message that waits, which it may be about.
    const steers = seat.runningTaskId !== '' && !obstacleOf(seat) && !(await isPersonWaiting(channel.manager, seat));
    routes.push({ seat, steers, taskId: steers ? seat.runningTaskId : newId() });
  }
  const message = await channel.append({ ...entry, taskId: routes[0]?.taskId }, options);
  const { id: originId, sequence } = message;
  for (const { seat, steers, taskId } of routes) {
    if (steers) await steerTask(channel, seat, sequence, entry.author);
    else await queueTask(channel, seat, { id: taskId, originId, firstSequence: sequence, askedBy: [entry.author] });
  }
  for (const worker of absentNames) await channel.append(notice('worker.not_member', { worker }));
  return message;
}
