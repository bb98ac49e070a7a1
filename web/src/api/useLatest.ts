import { type QueryKey, useQuery, type UseQueryOptions } from '@tanstack/react-query';

/** An item as its live list has it now. A dialog is given the item once, when it opens. */
export function useLatest<Item extends { id: string }, Key extends QueryKey>(
  list: UseQueryOptions<Item[], Error, Item[], Key>,
  seen: Item,
): Item {
  return useQuery(list).data?.find(({ id }) => id === seen.id) ?? seen;
}
