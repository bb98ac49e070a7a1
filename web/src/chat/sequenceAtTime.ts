import type { ListMessages } from './Timeline.ts';

/** The first message at or after a time, else the last. Other services' records know times, not sequence numbers. */
export async function sequenceAtTime(list: ListMessages, timeMs: number): Promise<number> {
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
