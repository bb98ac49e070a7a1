import type { Channel, Message } from '@nythronix/proto/chat';
import { channelsQuery } from '../api/queries.ts';
import { queryClient } from '../api/queryClient.ts';
import { isWaiting, rememberApproval } from '../approvals/approvalQuery.ts';
import type { LiveEvent } from './liveEvents.ts';
import { refreshSoon } from './refreshSoon.ts';

/** Keeps fetched data in step with the live stream. */
export function refreshQueries(event: LiveEvent, operatorId: string): void {
  if (event.kind === 'connected') void queryClient.invalidateQueries();
  if (event.kind !== 'update') return;
  event.update.changes?.collections.forEach(refreshSoon);
  // A masking can change anything that was fetched, and not only lists.
  if (event.update.changes?.collections.includes('history'))
    void queryClient.invalidateQueries({}, { cancelRefetch: false });
  if (event.update.channel) noteChannel(event.update.channel);
  if (event.update.message) noteMessage(event.update.message, operatorId);
}

/** Changes one channel of the fetched list. */
export function patchChannel(channelId: string, patch: (known: Channel) => Partial<Channel>): void {
  const channels = queryClient.getQueryData(channelsQuery.queryKey);
  // An answer that is on its way may be older than this change.
  if (queryClient.isFetching(channelsQuery) || !channels?.some(({ id }) => id === channelId)) refreshSoon('channels');
  queryClient.setQueryData(
    channelsQuery.queryKey,
    channels?.map((known) => (known.id === channelId ? { ...known, ...patch(known) } : known)),
  );
}

function noteChannel({ id, name, workers, archived, runningChange }: Channel): void {
  patchChannel(id, () => ({ name, workers, archived, runningChange }));
}

function noteMessage(message: Message, operatorId: string): void {
  patchChannel(message.channelId, ({ lastSequence, unreadCount }) => {
    if (message.sequence <= lastSequence) return {};
    const isUnread = isNews(message) && message.author?.id !== operatorId;
    return { lastSequence: message.sequence, unreadCount: unreadCount + Number(isUnread) };
  });
  if (message.approval) {
    rememberApproval(message.approval);
    refreshSoon('approvals');
  }
  if (message.execution?.approvalId || message.fleetRun?.approvalId) refreshSoon('outcome');
}

/** As the server counts: speech, a new card or a new alert, and not a trace. */
function isNews({ approval, alert, execution, fleetRun, task, notice }: Message): boolean {
  if (approval) return isWaiting(approval) && approval.decisions.length === 0;
  if (alert) return !alert.resolveTime;
  return !(execution ?? fleetRun ?? task ?? notice);
}
