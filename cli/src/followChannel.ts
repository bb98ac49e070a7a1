import { isTransient } from '@nythronix/kit/common/errors';
import { backoffMs } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import { ChannelServiceDefinition, type SubscribeResponse } from '@nythronix/proto/chat';
import type { Cli } from './cli.ts';

/** A channel's updates after a sequence number. A dropped connection is resumed with no gap or repeat. */
export async function* followChannel(
  cli: Cli,
  channelId: string,
  afterSequence: number,
): AsyncGenerator<SubscribeResponse> {
  let cursor = afterSequence;
  for (let failures = 0; ; failures++) {
    try {
      for await (const update of cli.client(ChannelServiceDefinition).subscribe({ cursors: { [channelId]: cursor } })) {
        failures = 0;
        cursor = update.message?.sequence ?? cursor;
        yield update;
      }
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (failures === 0) cli.note('The connection dropped. Reconnecting…');
    }
    await pause(backoffMs(failures, 200, 3000));
  }
}
