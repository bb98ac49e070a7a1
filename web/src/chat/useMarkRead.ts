import { useDocumentVisibility, useThrottledCallback } from '@mantine/hooks';
import { useEffect } from 'react';
import { api } from '../api/api.ts';
import { patchChannel } from '../live/refreshQueries.ts';
import { refreshSoon } from '../live/refreshSoon.ts';
import type { Line } from './Timeline.ts';

const AT_MOST_EVERY_MS = 1000;

/** Tells the server how far the reader has seen, while the tab is in view. */
export function useMarkRead({ channelId, threadId }: Line, seenSequence: number | undefined): void {
  const isVisible = useDocumentVisibility() === 'visible';
  const markRead = useThrottledCallback((sequence: number) => {
    // A failure costs only a stale count, which the next mark mends.
    if (threadId)
      api.threads.markThreadRead({ threadId, sequence }).then(
        () => refreshSoon('threads'),
        () => {},
      );
    else api.channels.markRead({ channel: channelId, sequence }).then(clearCount, () => {});
  }, AT_MOST_EVERY_MS);

  function clearCount(): void {
    patchChannel(channelId, () => ({ unreadCount: 0 }));
  }

  useEffect(() => {
    if (isVisible && seenSequence) markRead(seenSequence);
  }, [isVisible, seenSequence, markRead]);
}
