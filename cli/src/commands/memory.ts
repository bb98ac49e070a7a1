import { allPages } from '@nythronix/kit/common/allPages';
import { ListNotesResponse, ListSummariesResponse, MemoryServiceDefinition, Note } from '@nythronix/proto/memory';
import type { Command } from 'commander';
import {
  limitOption,
  pageOf,
  pageTokenOption,
  type Paging,
  readSecret,
  requestIdOption,
  textFrom,
} from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { indented, timeText, withNextPage, wordFor } from '../display/text.ts';
import { allChannels, workerNamed } from '../lookUp.ts';

function noteText({ id, time, supersededById, text }: Note): string {
  return `${id}, ${timeText(time)}${supersededById && ' (superseded)'}\n${indented(text, '  ')}`;
}

export function addMemoryCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(MemoryServiceDefinition);
  const group = program.command('memory').description('What workers remember');

  group
    .command('notes <worker>')
    .description("List a worker's notes, newest first")
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(async (name: string, paging: Paging) => {
      const page = await service().listNotes({ workerId: (await workerNamed(cli, name)).id, ...pageOf(paging) });
      cli.print(ListNotesResponse, page, () =>
        withNextPage(page.notes.map(noteText).join('\n') || 'None.', page.nextPageToken),
      );
    });

  group
    .command('summaries <worker>')
    .description("Show a worker's notebook and channel summaries")
    .action(async (name: string) => {
      const workerId = (await workerNamed(cli, name)).id;
      const summaries = (await allPages((page) => service().listSummaries({ workerId, ...page }))).flatMap(
        (page) => page.summaries,
      );
      const names = new Map((await allChannels(cli, true)).map((channel) => [channel.id, channel.name]));
      const texts = summaries.map(
        ({ kind, channelId, text }) => `${wordFor(kind)} ${names.get(channelId) ?? ''}\n${indented(text, '  ')}`,
      );
      cli.print(ListSummariesResponse, { summaries, nextPageToken: '' }, () => texts.join('\n') || 'None.');
    });

  group
    .command('correct <note-id> <text...>')
    .description('Supersede a wrong note')
    .addOption(requestIdOption())
    .action(async (noteId: string, words: string[], { requestId }: { requestId: string }) => {
      cli.print(
        Note,
        (await service().supersedeNote({ requestId, noteId, text: await textFrom(words) })).note,
        noteText,
      );
    });

  group
    .command('mask')
    .description('Mask a pasted secret wherever it was kept; reads it from standard input')
    .action(async () => {
      await service().maskSecret({ text: await readSecret('The secret') });
      cli.done('It is being masked. Change it too: others may have seen it.');
    });
}
