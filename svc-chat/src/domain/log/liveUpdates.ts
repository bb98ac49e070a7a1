import type { Wakeups } from '@nythronix/kit/service/wakeups';
import { LiveUpdate } from '@nythronix/proto/chat';
import { topics } from '../topics.ts';

/** Passes an update to the subscribers of every replica. It is stored nowhere, and may be lost. */
export function publishLive(wakeups: Wakeups, organizationId: string, update: LiveUpdate): void {
  wakeups.publish(topics.live(organizationId), Buffer.from(LiveUpdate.encode(update).finish()).toString('base64'));
}

export function listenForLive(
  wakeups: Wakeups,
  organizationId: string,
  listener: (update: LiveUpdate, sizeBytes: number) => void,
): () => void {
  return wakeups.listen(topics.live(organizationId), (payload) => {
    if (payload === undefined) return;
    const bytes = Buffer.from(payload, 'base64');
    listener(LiveUpdate.decode(bytes), bytes.length);
  });
}
