import type { Database } from '@nythronix/kit/service/store/database';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import { channelRows } from '../../store/channels.ts';
import { channelCatalog, LockedChannel } from './lockedChannel.ts';

type Work<Result> = (channel: LockedChannel) => Promise<Result>;

/** One transaction under a channel's lock. The reference is its name or id. */
export function inChannel<Result>(
  database: Database,
  organizationId: string,
  reference: string,
  work: Work<Result>,
): Promise<Result> {
  return database.transaction(async (transaction) =>
    LockedChannel.edit(transaction, await channelCatalog.lock(transaction, organizationId, reference), work),
  );
}

/** For outbox events, which must succeed even when they name no channel that we know. */
export async function inChannelIfAny(
  database: Database,
  organizationId: string,
  channelId: string,
  work: Work<void>,
): Promise<void> {
  await database.transaction(async (transaction) => {
    const row = await channelRows.find(transaction, organizationId, channelId, FOR_UPDATE);
    if (row) await LockedChannel.edit(transaction, row, work);
  });
}
