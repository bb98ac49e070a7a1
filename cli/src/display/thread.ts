import { hostOf } from '@nythronix/kit/common/alerts';
import type { GetOverviewResponse, GetThreadResponse, Thread } from '@nythronix/proto/chat';
import { fields, indented, oneLine, table, timeText } from './text.ts';

function stateOf({ state }: Thread): string {
  return state.replace('THREAD_STATE_', '').replaceAll('_', ' ').toLowerCase();
}

function waitOf({ waitReason, waitingCards }: Thread): string {
  const categories = new Set(waitingCards.flatMap((card) => card.categories));
  return categories.size > 0 ? `an approver of ${[...categories].join(', ')}` : waitReason;
}

export function threadTable(threads: Thread[], lastVisitTime?: Date): string {
  return table(threads, {
    id: (row) => row.id,
    channel: (row) => row.channelName,
    title: (row) => oneLine(row.title, 40) + (row.critical ? ' (critical)' : ''),
    state: stateOf,
    machines: (row) => oneLine(row.machineNames.join(', '), 30),
    owner: (row) => row.owner?.name ?? '',
    changed: (row) => timeText(row.changeTime) + (Number(row.changeTime) > Number(lastVisitTime) ? ' *' : ''),
    waits: waitOf,
  });
}

export function threadText({ thread, alerts }: GetThreadResponse): string {
  if (!thread) return '';
  const facts = fields({
    Title: thread.title,
    Channel: thread.channelName,
    State: stateOf(thread),
    Waits: waitOf(thread),
    Cards: thread.waitingCards.map(({ approvalId }) => approvalId).join(', '),
    Machines: thread.machineNames.join(', '),
    Owner: thread.owner?.name ?? '',
    Started: `${timeText(thread.createTime)}, by ${thread.startedBy?.name}`,
    Resolved: thread.resolvedBy ? `${timeText(thread.resolveTime)}, by ${thread.resolvedBy.name}` : '',
  });
  const alertTable = table(alerts, {
    alert: (row) => row.name,
    host: hostOf,
    since: (row) => timeText(row.startTime),
    repeats: (row) => row.repeatCount,
    ended: (row) => (row.resolveTime ? timeText(row.resolveTime) : 'firing'),
  });
  return [facts, alerts.length > 0 && alertTable, thread.conclusion && indented(thread.conclusion, '  ')]
    .filter(Boolean)
    .join('\n\n');
}

export function overviewText({ open, resolved, truncated, lastVisitTime }: GetOverviewResponse): string {
  const since = lastVisitTime ? `since your last visit, ${timeText(lastVisitTime)}` : 'in the last 24 hours';
  return [
    `Open${lastVisitTime ? ' (* changed since your last visit)' : ''}:\n${threadTable(open, lastVisitTime)}`,
    `Resolved ${since}:\n${threadTable(resolved)}`,
    ...(truncated ? ['There are more. See nyx thread list.'] : []),
  ].join('\n\n');
}
