import { invalid } from '../common/errors.ts';

const DEFAULT_PAGE_SIZE = 50;
/** Below the 4 MiB that a gRPC client accepts by default. */
const MAX_PAGE_BYTES = 3 * 2 ** 20;

export interface PageRequest {
  pageSize: number;
  pageToken: string;
}
export interface Page<Item> {
  items: Item[];
  nextPageToken: string;
}
export interface PageSource<Item> {
  /** Up to `limit` items that follow the cursor, or the first ones. */
  read(cursor: string | undefined, limit: number): Promise<Item[]>;
  cursorOf(item: Item): string | number;
  /** For items that can be large: the page then ends early. */
  bytesOf?(item: Item): number;
}

/** Keyset paging. A token is a position only, and grants nothing. */
export async function readPage<Item>(request: PageRequest, source: PageSource<Item>): Promise<Page<Item>> {
  const size = request.pageSize || DEFAULT_PAGE_SIZE;
  const found = await source.read(request.pageToken ? cursorIn(request.pageToken) : undefined, size + 1);
  let bytes = 0;
  const items = found
    .slice(0, size)
    .filter((item, index) => (bytes += source.bytesOf?.(item) ?? 0) <= MAX_PAGE_BYTES || index === 0);
  const last = items.at(-1);
  const hasMore = last !== undefined && found.length > items.length;
  return { items, nextPageToken: hasMore ? Buffer.from(`at:${source.cursorOf(last)}`).toString('base64url') : '' };
}

function cursorIn(pageToken: string): string {
  const text = Buffer.from(pageToken, 'base64url').toString();
  if (!text.startsWith('at:')) throw badPageToken();
  return text.slice('at:'.length);
}

/** For a source whose cursors are numbers. */
export function numericCursor(cursor: string): number {
  if (!/^\d{1,15}$/.test(cursor)) throw badPageToken();
  return Number(cursor);
}

function badPageToken(): Error {
  return invalid('request.invalid/page_token');
}
