import { randomUUID } from 'node:crypto';
import type { ManualWorker } from '@nythronix/e2e/ManualWorker';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ChannelServiceDefinition, type Message, type Task } from '@nythronix/proto/chat';
import type { Note, Recollection, Summary, SummaryKind } from '@nythronix/proto/memory';

export interface Offer {
  summary: Summary;
  records: Recollection[];
  throughPosition: number;
}

export const textsOf = (records: { text: string }[]): string[] => records.map(({ text }) => text);

export async function post({ owner }: TestOrganization, channel: { id: string }, text: string): Promise<Message> {
  const request = { requestId: randomUUID(), channel: channel.id, text };
  return (await owner.client(ChannelServiceDefinition).sendMessage(request)).message!;
}

export async function remember(worker: ManualWorker, task: Task, ...texts: string[]): Promise<Note[]> {
  const notes: Note[] = [];
  for (const text of texts) {
    notes.push((await worker.memory.remember({ requestId: randomUUID(), taskId: task.id, text })).note!);
  }
  return notes;
}

export async function nextOffer(worker: ManualWorker, kind: SummaryKind, budgetBytes = 0): Promise<Offer> {
  for await (const { summary, ...offer } of worker.memory.watchRollups({ budgetBytes })) {
    if (summary?.kind === kind) return { summary, ...offer };
  }
  throw new Error('The stream of rollups ended with no offer.');
}

export function commit(worker: ManualWorker, { summary, throughPosition }: Offer, text: string): Promise<unknown> {
  return worker.memory.commitRollup({ summaryId: summary.id, version: summary.version, throughPosition, text });
}
