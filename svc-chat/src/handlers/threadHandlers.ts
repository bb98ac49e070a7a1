import type { Caller } from '@nythronix/kit/service/serve';
import type { ThreadServiceImplementation } from '@nythronix/proto/chat';
import type { Domain } from './domain.ts';

export function threadHandlers({ threads }: Domain): ThreadServiceImplementation<Caller> {
  return {
    async listThreads(request, { principal }) {
      const { items, nextPageToken } = await threads.list(principal, request);
      return { threads: items, nextPageToken };
    },
    getThread({ threadId }, { principal }) {
      return threads.get(principal, threadId);
    },
    async controlThread(request, { principal }) {
      return { thread: await threads.control(principal, request) };
    },
    async markThreadRead(request, { principal }) {
      await threads.markRead(principal, request);
      return {};
    },
    getOverview(_request, { principal }) {
      return threads.overview(principal);
    },
    async markOverviewSeen({ readTime }, { principal }) {
      await threads.markOverviewSeen(principal, readTime);
      return {};
    },
  };
}
