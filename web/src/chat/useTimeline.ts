import type { Message } from '@nythronix/proto/chat';
import type { UseQueryOptions } from '@tanstack/react-query';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { api } from '../api/api.ts';
import { onLiveEvent } from '../live/liveEvents.ts';
import { type Line, type ListMessages, Timeline, type TimelineState } from './Timeline.ts';

/** The whole log, threads included. */
export function messagesOf(channelId: string): ListMessages {
  return (range) => api.channels.listMessages({ channel: channelId, ...range });
}

export function entryQuery(channelId: string, sequence: number): UseQueryOptions<Message | null> {
  return {
    queryKey: ['history', channelId, sequence],
    queryFn: async () =>
      (await messagesOf(channelId)({ pageSize: 1, afterSequence: sequence - 1 })).messages[0] ?? null,
  };
}

/** Its arguments are read once. */
export function useTimeline(line: Line, markedSequence: number): { timeline: Timeline; state: TimelineState } {
  const [timeline] = useState(() => {
    const { channelId: channel, threadId } = line;
    const list: ListMessages = (range) =>
      api.channels.listMessages({ channel, threadId, mainLine: !threadId, ...range });
    return new Timeline(line, list, markedSequence);
  });
  const state = useSyncExternalStore(timeline.subscribe, timeline.getState);
  useEffect(() => {
    void timeline.loadNewer();
    return onLiveEvent((event) => timeline.handle(event));
  }, [timeline]);
  return { timeline, state };
}
