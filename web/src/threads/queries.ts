import type { GetThreadResponse, Thread } from '@nythronix/proto/chat';
import { queryOptions, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { api } from '../api/api.ts';

export function threadQuery(threadId: string): UseQueryOptions<GetThreadResponse> {
  return {
    queryKey: ['threads', 'one', threadId],
    queryFn: () => api.threads.getThread({ threadId }),
    meta: { follows: ['workers'] },
  };
}

export const overviewQuery = queryOptions({
  queryKey: ['threads', 'overview'],
  queryFn: () => api.threads.getOverview({}),
  meta: { follows: ['workers'] },
});

/** The rows of a channel's latest threads share one request. An older one asks for itself. */
export function useThread(channelId: string, threadId: string): Thread | undefined {
  const latest = useQuery({
    queryKey: ['threads', 'latest', channelId],
    queryFn: async () => (await api.threads.listThreads({ channel: channelId })).threads,
    meta: { follows: ['workers'] },
  });
  const listed = latest.data?.find(({ id }) => id === threadId);
  const alone = useQuery({ ...threadQuery(threadId), enabled: !listed && !latest.isPending });
  return listed ?? alone.data?.thread;
}
