import type { Collection } from '@nythronix/kit/common/collections';
import type { Query } from '@tanstack/react-query';
import { queryClient } from '../api/queryClient.ts';

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: {
      /** What else it rests on, beside the collection that its key starts with. */
      follows?: Collection[];
      /** Every loaded page would be fetched again, so a log holds still once its reader has gone further back. */
      isLog?: boolean;
    };
  }
}

const GATHER_MS = 100;
const REST_MS = 1000;

/** The collections that are being refreshed, and whether each has changed again meanwhile. */
const isDue = new Map<string, boolean>();

/** Fetches a collection's queries again. However fast it changes, one refresh ends before the next begins. */
export function refreshSoon(collection: string): void {
  const isUnderWay = isDue.has(collection);
  isDue.set(collection, true);
  if (!isUnderWay) setTimeout(() => void refresh(collection), GATHER_MS);
}

async function refresh(collection: string): Promise<void> {
  const filter = { predicate: (query: Query) => follows(query, collection) };
  // An answer that is on its way may be older than the change.
  isDue.set(collection, queryClient.isFetching(filter) > 0);
  await queryClient.invalidateQueries(filter, { cancelRefetch: false });
  setTimeout(() => (isDue.get(collection) ? void refresh(collection) : isDue.delete(collection)), REST_MS);
}

function follows({ queryKey, meta, state }: Query, collection: string): boolean {
  if (meta?.isLog && ((state.data as { pages: unknown[] } | undefined)?.pages.length ?? 0) > 1) return false;
  return [queryKey[0], ...(meta?.follows ?? [])].includes(collection);
}
