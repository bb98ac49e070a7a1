import type { SubscribeResponse } from '@nythronix/proto/chat';
import type { StreamEvent } from './shareStream.ts';

export type LiveEvent = StreamEvent<SubscribeResponse>;

const listeners = new Set<(event: LiveEvent) => void>();

export function onLiveEvent(listener: (event: LiveEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function emitLiveEvent(event: LiveEvent): void {
  for (const listener of listeners) listener(event);
}
