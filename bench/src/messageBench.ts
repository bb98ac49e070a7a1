import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import type { GatewayClient } from '@nythronix/kit/client/gatewayClient';
import { pause } from '@nythronix/kit/client/running';
import { type Channel, ChannelServiceDefinition } from '@nythronix/proto/chat';
import { median } from './timing.ts';

const WARM_UP_SECS = 10;
const TEXT = 'The disk on web-1 is filling up again, and the access log is the largest file there.';

/**
 * Each subscriber has its own connection to the gateway, and follows one of the channels. Messages go out on a fixed
 * schedule, whether or not earlier ones have arrived, and each delivery is timed from the moment its message was due.
 */
export async function messageBench({ channelCount = 50, subscriberCount = 500, perSec = 100, secs = 30 } = {}): Promise<
  Record<string, number>
> {
  const mesh = await startMesh({ without: ['supervisor'] });
  const team = await mesh.newOrganization();
  const channels: Channel[] = [];
  while (channels.length < channelCount) channels.push(await team.addChannel());

  const [warmUpCount, count] = [WARM_UP_SECS * perSec, (WARM_UP_SECS + secs) * perSec];
  const dueTimes: number[] = [];
  const delaysMs: number[] = [];
  let caughtUp = 0;

  async function follow(client: GatewayClient<ChannelServiceDefinition>, channelIndex: number): Promise<void> {
    let expected = channelIndex;
    const stream = client.subscribe({ cursors: { [channels[channelIndex]!.id]: 0 } })[Symbol.asyncIterator]();
    // Leaving a `for await` would cancel the stream, and all would hang up while the last messages are being timed.
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      const { message } = next.value;
      if (!message) {
        caughtUp++;
        continue;
      }
      const number = Number.parseInt(message.text);
      if (number >= warmUpCount) delaysMs.push(performance.now() - dueTimes[number]!);
      if ((expected += channelCount) >= count) return;
    }
    throw new Error('A subscription ended before its last message.');
  }

  async function send(): Promise<void> {
    await eventually(() => caughtUp >= subscriberCount);
    const client = team.owner.client(ChannelServiceDefinition);
    const startedAt = performance.now();
    const calls: Promise<unknown>[] = [];
    let failure: unknown;
    for (let number = 0; number < count && !failure; number++) {
      const dueTime = startedAt + (number * 1000) / perSec;
      dueTimes.push(dueTime);
      if (dueTime > performance.now()) await pause(dueTime - performance.now());
      const request = {
        requestId: randomUUID(),
        channel: channels[number % channelCount]!.id,
        text: `${number} ${TEXT}`,
      };
      calls.push(client.sendMessage(request).catch((error: unknown) => (failure = error)));
    }
    await Promise.all(calls);
    if (failure) throw new Error('A message was refused.', { cause: failure });
  }

  const following = Array.from({ length: subscriberCount }, (_, index) =>
    follow(mesh.connect(team.owner.token).client(ChannelServiceDefinition), index % channelCount),
  );
  await Promise.all([send(), ...following]);

  delaysMs.sort((a, b) => a - b);
  return {
    message_p99_ms: delaysMs[Math.ceil(delaysMs.length * 0.99) - 1]!,
    message_p50_ms: median(delaysMs),
    message_max_ms: delaysMs.at(-1)!,
    message_deliveries: delaysMs.length,
  };
}
