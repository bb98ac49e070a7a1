import type { ConfirmWorkerResponse } from '@nythronix/proto/chat';

/** The channels whose past a task may read: its own, and under the memory scope `worker` all that its worker is in. */
export function readableChannelIds({ worker, task, channelIds }: ConfirmWorkerResponse): string[] {
  const isShared = worker?.memoryScope === 'MEMORY_SCOPE_WORKER';
  return task ? [...new Set([task.channelId, ...(isShared ? channelIds : [])])] : [];
}
