import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';

/** A long list, fetched a page at a time, as one flat array. */
export function usePages<Field extends string, Answer extends Record<Field, unknown[]> & { nextPageToken: string }>(
  queryKey: unknown[],
  field: Field,
  list: (pageToken: string) => Promise<Answer>,
  { isLog = false } = {},
): UseInfiniteQueryResult<Answer[Field][number][]> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => list(pageParam),
    initialPageParam: '',
    getNextPageParam: (answer) => answer.nextPageToken || undefined,
    meta: { isLog },
    select: ({ pages }) => pages.flatMap((answer): Answer[Field][number][] => answer[field]),
  });
}
