import { useNetwork } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { api } from '../api/api.ts';
import { queryClient } from '../api/queryClient.ts';
import { emitLiveEvent, type LiveEvent } from './liveEvents.ts';
import { refreshQueries } from './refreshQueries.ts';
import { shareStream } from './shareStream.ts';

/** Follows all of the organization's channels, and tells whether the link is up. */
export function useLiveConnection(organizationId: string, operatorId: string): boolean {
  const [isLost, setIsLost] = useState(false);
  const { online } = useNetwork();

  useEffect(() => {
    function handle(event: LiveEvent): void {
      setIsLost(event.kind === 'lost');
      // The server also ends a stream when its session is revoked.
      if (event.kind === 'lost') void queryClient.invalidateQueries({ queryKey: ['self'] }, { cancelRefetch: false });
      refreshQueries(event, operatorId);
      emitLiveEvent(event);
    }
    const stream = shareStream(
      `nyx.live.${organizationId}.${operatorId}`,
      (signal) => api.channels.subscribe({ allChannels: true, changes: true }, { signal }),
      handle,
    );
    const mounted = new AbortController();
    const { signal } = mounted;
    document.addEventListener('visibilitychange', () => !document.hidden && stream.claim(), { signal });
    window.addEventListener('pagehide', () => stream.stop(), { signal });
    window.addEventListener('pageshow', (event) => event.persisted && location.reload(), { signal });
    return () => {
      mounted.abort();
      stream.stop();
    };
  }, [organizationId, operatorId, online]);

  return online && !isLost;
}
