import {
  Channel,
  ChannelServiceDefinition,
  ListChannelsResponse,
  ListMessagesResponse,
  Message,
  SearchMessagesResponse,
} from '@nythronix/proto/chat';
import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  limitOption,
  pageOf,
  pageTokenOption,
  type Paging,
  requestIdOption,
  textFrom,
  wholeNumber,
} from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { confirmInterruption, interruptsChange } from '../confirmInterruption.ts';
import { Transcript } from '../display/message.ts';
import { table, withNextPage, wordFor } from '../display/text.ts';
import { followChannel } from '../followChannel.ts';
import { allChannels, channelNamed } from '../lookUp.ts';

const CONTROLS = [
  ['pause', 'CONTROL_PAUSE', 'Let workers finish their task, and take no new one here'],
  ['resume', 'CONTROL_RESUME', 'Let workers take tasks here again'],
  ['restart', 'CONTROL_RESTART', "Restart the workers' processes"],
] as const;

const YES = ['-y, --yes', 'go ahead even if an approved change is running'] as const;

interface SendOptions {
  requestId: string;
  newThread?: boolean;
  thread?: string;
  from?: number;
}

/** An empty id, as from a script's unset variable, must not mean the main line. */
function threadOption(description: string): Option {
  return new Option('--thread <id>', description).argParser((id) => {
    if (id.trim() === '') throw new InvalidArgumentError('It is empty.');
    return id;
  });
}

function listing(channels: Channel[]): string {
  return table(channels, {
    name: (row) => (row.archived ? `${row.name} (archived)` : row.name),
    workers: (row) => row.workers.map(({ name, status }) => `${name} (${wordFor(status)})`).join(', '),
    unread: (row) => row.unreadCount,
    cards: (row) => row.waitingCardCount,
  });
}

function pageText({ messages, nextPageToken }: ListMessagesResponse): string {
  const transcript = new Transcript();
  return withNextPage(
    messages
      .map((message) => transcript.textOf(message))
      .filter(Boolean)
      .join('\n') || 'None.',
    nextPageToken,
  );
}

export function addChannelCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(ChannelServiceDefinition);
  const show = ({ channel }: { channel?: Channel }): void => cli.print(Channel, channel, (one) => listing([one]));
  const interrupts = async (channel: string, worker?: string): Promise<boolean> =>
    interruptsChange(await channelNamed(cli, channel), worker);
  const group = program.command('channel').description('Channels, their workers and their messages');

  group
    .command('list')
    .description('List channels')
    .option('--archived', 'include archived ones')
    .action(async ({ archived }: { archived?: boolean }) => {
      const channels = await allChannels(cli, archived);
      cli.print(ListChannelsResponse, { channels, nextPageToken: '' }, () => listing(channels));
    });

  group
    .command('show <channel>')
    .description('Show one channel')
    .action(async (channel: string) => show(await service().getChannel({ channel })));
  group
    .command('create <name>')
    .description('Make a channel')
    .option('--preset <preset>', 'give it a worker with these skills')
    .addOption(requestIdOption())
    .action(async (name: string, options: { preset?: string; requestId: string }) =>
      show(await service().createChannel({ name, ...options })),
    );
  group
    .command('rename <channel> <name>')
    .description('Rename a channel')
    .action(async (channel: string, name: string) => show(await service().updateChannel({ channel, name })));
  group
    .command('archive <channel>')
    .description('Archive a channel')
    .option('--undo', 'restore it')
    .option(...YES)
    .action(async (channel: string, { undo, yes }: { undo?: boolean; yes?: boolean }) => {
      if (!undo && !yes && (await interrupts(channel))) await confirmInterruption(cli, 'refuse');
      show(await service().updateChannel({ channel, archived: !undo }));
    });
  group
    .command('add-worker <channel> <worker>')
    .description('Add a worker')
    .action(async (channel: string, worker: string) => show(await service().addWorker({ channel, worker })));
  group
    .command('remove-worker <channel> <worker>')
    .description('Remove a worker, which stops its task here')
    .option(...YES)
    .action(async (channel: string, worker: string, { yes }: { yes?: boolean }) => {
      if (!yes && (await interrupts(channel, worker))) await confirmInterruption(cli, 'refuse');
      show(await service().removeWorker({ channel, worker }));
    });
  group
    .command('stop <channel>')
    .description("Abort the workers' tasks, in threads too, with their commands, and any /run")
    .option('--worker <worker>', "only this worker's task")
    .option(...YES)
    .action(async (channel: string, { worker, yes }: { worker?: string; yes?: boolean }) => {
      if (!yes && (await interrupts(channel, worker))) await confirmInterruption(cli, 'warn');
      show(await service().controlChannel({ channel, control: 'CONTROL_STOP', worker }));
    });

  for (const [name, control, description] of CONTROLS) {
    group
      .command(`${name} <channel>`)
      .description(description)
      .option('--worker <worker>', 'only this worker')
      .action(async (channel: string, { worker }: { worker?: string }) =>
        show(await service().controlChannel({ channel, control, worker })),
      );
  }
  addMessageCommands(group, cli);
}

function addMessageCommands(group: Command, cli: Cli): void {
  const service = cli.lazyClient(ChannelServiceDefinition);

  group
    .command('send <channel> <text...>')
    .description('Post a message; - reads standard input')
    .option('--new-thread', 'start a thread with it')
    .addOption(
      new Option('--from <sequence>', 'start a thread about this entry')
        .argParser(wholeNumber)
        .implies({ newThread: true }),
    )
    .addOption(threadOption('post it in this thread').conflicts(['newThread', 'from']))
    .addOption(requestIdOption())
    .action(async (channel: string, words: string[], { thread, from, ...options }: SendOptions) => {
      const request = { ...options, channel, threadId: thread, sourceSequence: from, text: await textFrom(words) };
      cli.print(
        Message,
        (await service().sendMessage(request)).message,
        ({ sequence, threadId }) => `Sent, as entry ${sequence}${threadId && `, in the thread ${threadId}`}.`,
      );
    });

  group
    .command('history <channel>')
    .description('Show the latest entries')
    .addOption(threadOption('only those of this thread').conflicts('mainLine'))
    .option('--main-line', 'leave out the entries of threads, but for the first of each')
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(
      async (channel: string, { thread, mainLine, ...paging }: Paging & { thread?: string; mainLine?: boolean }) => {
        const page = await service().listMessages({ channel, threadId: thread, mainLine, ...pageOf(paging) });
        cli.print(ListMessagesResponse, page, pageText);
      },
    );

  group
    .command('search <words...>')
    .description('Find messages, newest first')
    .option('-c, --channel <channel>', 'only in this channel')
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(async (words: string[], { channel, ...paging }: Paging & { channel?: string }) => {
      const channelIds = channel ? [(await channelNamed(cli, channel)).id] : [];
      const found = await service().searchMessages({ query: words.join(' '), channelIds, ...pageOf(paging) });
      cli.print(SearchMessagesResponse, found, pageText);
    });

  group
    .command('follow <channel>')
    .description('Print entries as they come, until Ctrl-C')
    .option('--after <sequence>', 'start after this entry (default: now)', wholeNumber)
    .addOption(threadOption('only those of this thread'))
    .action(async (name: string, { after, thread }: { after?: number; thread?: string }) => {
      const channel = await channelNamed(cli, name);
      // A wrong id is refused here, where following it would print nothing for ever.
      const found = thread && (await service().listMessages({ channel: channel.id, threadId: thread, pageSize: 1 }));
      const threadId = found && found.messages[0]?.threadId;
      const transcript = new Transcript();
      for await (const { message } of followChannel(cli, channel.id, after ?? channel.lastSequence)) {
        if (message && (!threadId || message.threadId === threadId))
          cli.print(Message, message, () => transcript.textOf(message));
      }
    });
}
