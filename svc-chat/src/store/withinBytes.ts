/** What a page may hold. The row that crosses it is read too, which tells paging that there is more. */
export const READ_BYTES = 3 * 2 ** 20;

/**
 * Wraps a query of keys and `size_bytes`, and keeps the rows that start within READ_BYTES.
 * Joining the large column to that keeps a run of large rows out of memory.
 */
export function withinBytes(keysQuery: string, order: string): string {
  return `(SELECT * FROM (
    SELECT sized.*, SUM(size_bytes) OVER (ORDER BY ${order}) - size_bytes AS bytes_before FROM (${keysQuery}) sized
  ) summed WHERE bytes_before <= ${READ_BYTES})`;
}
