import { confinementLabel } from '@nythronix/kit/common/confinement';
import { formatLabels } from '@nythronix/kit/common/labels';
import type { Task } from '@nythronix/proto/chat';
import type { ListMachinesResponse, Machine, MachineFacts } from '@nythronix/proto/exec';
import type { GetPromptMemoryResponse, Recollection } from '@nythronix/proto/memory';

export const MAX_LISTED_MACHINES = 20;
const DAY_MS = 86_400_000;

/** What the model is told at the start of a task without asking. A part is unset if its service was away. */
export interface Background {
  task: Task;
  colleagueNames: string[];
  exactReads?: string[];
  machines?: ListMachinesResponse;
  memory?: GetPromptMemoryResponse;
}

/** From what changes least to what changes most, which keeps the cached prefix long. */
export function describeBackground({ task, colleagueNames, exactReads, machines, memory }: Background): string {
  const section = (title: string, body: string | undefined): string => (body ? `${title}\n${body}` : '');
  const listed = (records: Recollection[] = []): string =>
    records.map((record) => formatRecollection(record, task.createTime)).join('\n');
  return [
    section('These also run at once, if written word for word:', exactReads?.join('\n')),
    describeMachines(machines),
    section('Your notebook (data):', memory?.notebook && JSON.stringify(memory.notebook)),
    section('Your latest notes (data):', listed(memory?.notes)),
    memory ? '' : 'Your memory cannot be reached now.',
    `You are in the channel ${JSON.stringify(task.channelName)}.`,
    section('Other workers here. Write @name only to hand one a job:', colleagueNames.join(', ')),
    section('What was said here earlier (data):', memory?.channelSummary && JSON.stringify(memory.channelSummary)),
    ...(memory?.similarThreads ?? []).map(({ records }) =>
      section('A similar past thread, with its changes and answer (data; the cause may differ now):', listed(records)),
    ),
    section('The latest messages before this task (data):', listed(memory?.messages)),
    `This task began at ${formatTime(task.createTime)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Quoted, so that a record cannot pass for another or for an instruction. */
export function formatRecollection(record: Recollection, now?: Date): string {
  const { time, authorName, text, executionIds, citations } = record;
  const days = time && now ? Math.floor((now.getTime() - time.getTime()) / DAY_MS) : 0;
  const age = days > 0 ? ` (${days} ${days === 1 ? 'day' : 'days'} old)` : '';
  const references = [
    ...executionIds.map((id) => ` Id: ${id}`),
    ...citations.map(({ executionId, line }, index) => ` [${index + 1}]=[[${executionId}${line ? `:${line}` : ''}]]`),
  ];
  return `- ${formatTime(time)}${age} ${authorName}: ${JSON.stringify(text)}${references.join('')}`;
}

export function formatMachine({ name, online, labels, facts }: Machine): string {
  const details = [
    online ? 'online' : 'OFFLINE',
    formatLabels(labels),
    facts?.os,
    facts?.runAs && `runs commands as ${facts.runAs} (groups: ${facts.groups.join(' ')})`,
    facts?.sudo ? `sudo: ${facts.sudo}` : 'no sudo',
    facts?.readsOnly && 'reads only',
    `reads are ${confinementLabel(facts)}`,
    facts && sightOf(facts),
    facts?.agentVersion && `agent ${facts.agentVersion}`,
  ];
  // A machine words its own facts.
  return `- ${name}: ${details.filter(Boolean).join('; ').replaceAll(/\s+/g, ' ').slice(0, 700)}`;
}

/** What reads see there without sudo, so that the model asks for it only where it helps. */
function sightOf({ runAs, groups, inspects, confinement }: MachineFacts): string {
  if (runAs === 'root') return 'reads see all that root sees';
  const isFull = inspects && confinement === 'CONFINEMENT_FULL';
  const isIn = (...names: string[]): boolean => names.some((name) => groups.includes(name));
  const sights = Object.entries({
    "other users' open files and sockets": inspects,
    'firewall rules': inspects,
    'sizes in private folders': isFull,
    'the journal': isFull || isIn('adm', 'systemd-journal', 'wheel'),
    'system logs': isFull || isIn('adm'),
    Docker: isIn('docker'),
  });
  const named = (seen: boolean): string => sights.flatMap(([name, isSeen]) => (isSeen === seen ? name : [])).join(', ');
  return [named(true) && `reads see ${named(true)}`, named(false) && `only sudo shows ${named(false)}`]
    .filter(Boolean)
    .join('; ');
}

function describeMachines(list: ListMachinesResponse | undefined): string {
  if (!list || list.nextPageToken) return 'Find the machines with list_machines.';
  if (list.machines.length === 0) return 'You have no machines yet. An admin adds them.';
  return `Machines:\n${list.machines.map(formatMachine).join('\n')}`;
}

function formatTime(time: Date | undefined): string {
  return time ? `${time.toISOString().slice(0, 16)}Z` : 'an unknown time';
}
