import { invalid } from '@nythronix/kit/common/errors';
import { numericCursor, type Page, readPage } from '@nythronix/kit/service/paging';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Message, SearchMessagesRequest } from '@nythronix/proto/chat';
import { findIndexedChannels, type Found, indexChannels, searchMessages } from '../../store/searchMessages.ts';

/** Past this a search goes on with what is indexed. Only an upgrade or a masking leaves that much to do. */
const CATCH_UP_MS = 3000;
const MAX_HITS = 10_000;
/** Room for hits that were posted between two pages. */
const NEW_HITS = 200;

export async function search(
  database: Database,
  organizationId: string,
  request: SearchMessagesRequest,
): Promise<Page<Message>> {
  const { query, anyWord, threadOpenings } = request;
  const channels = (await findIndexedChannels(database, organizationId)).filter(
    ({ id }) => request.channelIds.length === 0 || request.channelIds.includes(id),
  );
  const lagging = channels.filter(({ lags }) => lags).map(({ id }) => id);
  await indexChannels(database, lagging, AbortSignal.timeout(CATCH_UP_MS));

  const match = threadOpenings ? 'openings' : anyWord ? 'any' : 'all';
  const page = await readPage<Found & { count: number }>(request, {
    async read(cursor, limit) {
      const [passed = '0', key] = cursor?.split(':') ?? [];
      const count = numericCursor(passed);
      if (count > MAX_HITS) throw invalid('request.invalid/search_depth', { limit: MAX_HITS });
      const before = key ? { key, count: count + NEW_HITS } : undefined;
      const channelIds = channels.map(({ id }) => id);
      const found = await searchMessages(database, { channelIds, query, match, limit, before });
      return found.map((hit, place) => ({ ...hit, count: count + place + 1 }));
    },
    cursorOf: ({ count, key }) => `${count}:${key}`,
    bytesOf: ({ sizeBytes }) => sizeBytes,
  });
  return { items: page.items.map(({ message }) => message), nextPageToken: match === 'all' ? page.nextPageToken : '' };
}

/** Keeps what a search must index first short. */
export async function indexNewEntries(database: Database, signal: AbortSignal): Promise<void> {
  const lagging = await findIndexedChannels(database);
  await indexChannels(
    database,
    lagging.map(({ id }) => id),
    signal,
  );
}
