import type { ListMessages } from './Timeline.ts';

const NEARBY = 100;

/**
 * Other services' records know times, not sequence numbers. Their news reaches the channel late, maybe after other
 * messages, so a nearby message about the record's subject is preferred to the one at its time.
 */
export async function sequenceAtTime(list: ListMessages, timeMs: number, subjectId?: string): Promise<number> {
  const first = await firstSince(list, timeMs);
  if (!subjectId) return first;
  const { messages } = await list({ pageSize: NEARBY, afterSequence: Math.max(0, first - NEARBY / 2) });
  const about = messages.find(
    ({ approval, execution, fleetRun }) => (approval ?? execution ?? fleetRun)?.id === subjectId,
  );
  // A schedule or a hook posts first, and its event follows.
  const posted = messages.findLast(({ author, time }) => author?.id === subjectId && Number(time) <= timeMs);
  return (about ?? posted)?.sequence ?? first;
}

/** The first message at or after a time, else the last. */
async function firstSince(list: ListMessages, timeMs: number): Promise<number> {
  let low = 1;
  let high = (await list({ pageSize: 1 })).messages[0]?.sequence ?? 0;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [message] = (await list({ pageSize: 1, afterSequence: middle - 1 })).messages;
    if (Number(message?.time) < timeMs) low = middle + 1;
    else high = middle;
  }
  return high;
}
