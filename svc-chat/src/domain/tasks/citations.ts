// A worker cites a command as [[id]], [[id:line]] or [[id:words of the line]].
import { setTimeout } from 'node:timers/promises';
import { linesOf, outputOf } from '@nythronix/kit/common/outputLines';
import type { Session } from '@nythronix/kit/service/store/session';
import { readableChannelIds } from '@nythronix/kit/service/readableChannelIds';
import { executionsIn, isWithinSelector } from '@nythronix/kit/service/workerReach';
import type { Citation, Message } from '@nythronix/proto/chat';
import type { Execution } from '@nythronix/proto/exec';
import { findMemberships } from '../../store/members.ts';
import { findBySequences } from '../../store/messages.ts';
import { findCitable } from '../../store/records.ts';
import { describeWorker } from '../workers/workerCatalog.ts';
import { describeTask } from './describeTask.ts';
import { activeWorker, type Holder, ownTask } from './liveTask.ts';

/** No space may follow the brackets, and the id has a hyphen, so neither bash's test nor a TOML table is taken for one. */
const MARK = /( ?)\[\[([\da-f]{8}-[\da-f-]{1,40})(?:: ?([^\n]{1,300}?))?\]\](?!\])/gi;
const MAX_CITATIONS = 50;
const MAX_QUOTED_LENGTH = 200;
/** A trace comes through an outbox, and a quick answer can overtake it. */
const TRACE_WAITS_MS = [0, 50, 200, 750];

interface Source {
  execution: Execution;
  entry: Message;
}

/** Puts [1], [2] in place of the citations that hold, and takes the others out. */
export async function checkCitations(
  session: Session,
  holder: Holder,
  { taskId, text }: { taskId: string; text: string },
): Promise<Pick<Message, 'text' | 'citations'>> {
  const ids = [...new Set([...text.matchAll(MARK)].map(([, , id]) => id!.toLowerCase()))].slice(0, MAX_CITATIONS);
  if (ids.length === 0) return { text, citations: [] };
  let sources = new Map<string, Source>();
  for (const waitMs of TRACE_WAITS_MS) {
    await setTimeout(waitMs);
    sources = await findSources(session, holder, taskId, ids);
    if (ids.every((id) => sources.has(id))) break;
  }

  const citations: Citation[] = [];
  const checked = text.replaceAll(MARK, (_, space: string, id: string, place: string = '') => {
    const source = sources.get(id.toLowerCase());
    const citation = source && citations.length < MAX_CITATIONS && citationOf(source, place.trim());
    if (!citation) return '';
    const known = citations.findIndex(
      ({ executionId, line }) => executionId === citation.executionId && line === citation.line,
    );
    return `${space}[${known < 0 ? citations.push(citation) : known + 1}]`;
  });
  return { text: checked, citations };
}

/** By id, the commands that ran and that the task may read. */
async function findSources(
  session: Session,
  holder: Holder,
  taskId: string,
  ids: string[],
): Promise<Map<string, Source>> {
  const { organizationId } = holder;
  const [worker, task, memberships, records] = await Promise.all([
    activeWorker(session, holder).then(describeWorker),
    ownTask(session, holder, taskId),
    findMemberships(session, holder),
    findCitable(session, organizationId, ids, taskId),
  ]);
  const sources = new Map<string, Source>();
  const channelIds = memberships.map((member) => member.channelId);
  for (const channelId of readableChannelIds({ worker, task: describeTask(task, ''), channelIds })) {
    const sequences = records.filter((record) => record.channelId === channelId).map(({ sequence }) => sequence);
    for (const entry of await findBySequences(session, { organizationId, channelId }, sequences)) {
      for (const execution of executionsIn(entry)) {
        if (execution.outcome && isWithinSelector(worker, { execution }))
          sources.set(execution.id, { execution, entry });
      }
    }
  }
  return sources;
}

/** Undefined if the output has no such line. A trace holds only the start of a long one, so the rest is not judged. */
function citationOf({ execution, entry }: Source, place: string): Citation | undefined {
  const { id: executionId, machineName, command, skillCall, outcome, createTime: time } = execution;
  const lines = outcome ? linesOf(outputOf(outcome)) : [];
  const words = spaced(place.replace(/^["'`«“](.+)["'`»”]$/, '$1'));
  const number = /^(?:L|line )?(\d{1,7})(?:-\d+)?$/i.exec(place)?.[1];
  const line = number ? Number(number) : words ? lines.findIndex((text) => spaced(text).includes(words)) + 1 : 0;
  // A cut trace numbers only its stdout as the whole output does.
  const knownLines = outcome?.truncated
    ? linesOf(outputOf({ ...outcome, stderr: new Uint8Array() })).length
    : lines.length;
  const isKnown = line >= 1 && line <= knownLines;
  if (place && !isKnown && !outcome?.truncated) return undefined;
  return {
    executionId,
    line: isKnown || number ? line : 0,
    quote: isKnown ? startOf(lines[line - 1]!.trim()) : '',
    machineName,
    command: startOf(skillCall ? `${skillCall.server}.${skillCall.tool}` : command),
    time,
    channelId: entry.channelId,
    sequence: entry.sequence,
  };
}

function spaced(text: string): string {
  return text.toLowerCase().replaceAll(/\s+/g, ' ');
}

/** Cut between words, since a part of a secret would escape a later masking. */
function startOf(text: string): string {
  return text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH).replace(/\S*$/, '')}…` : text;
}
