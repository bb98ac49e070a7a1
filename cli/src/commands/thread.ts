import { hasCode } from '@nythronix/kit/common/errors';
import {
  GetOverviewResponse,
  GetThreadResponse,
  ListThreadsResponse,
  Thread,
  ThreadServiceDefinition,
} from '@nythronix/proto/chat';
import type { Command } from 'commander';
import { limitOption, pageOf, pageTokenOption, type Paging } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { confirmInterruption } from '../confirmInterruption.ts';
import { withNextPage } from '../display/text.ts';
import { overviewText, threadTable, threadText } from '../display/thread.ts';

const CONTROLS = [
  ['take', 'THREAD_CONTROL_TAKE', "Become a thread's owner"],
  ['release', 'THREAD_CONTROL_RELEASE', 'Leave a thread with no owner'],
  ['resolve', 'THREAD_CONTROL_RESOLVE', 'Resolve a thread, which stops its task and withdraws its cards'],
  ['reopen', 'THREAD_CONTROL_REOPEN', 'Reopen a resolved thread'],
] as const;

export function addThreadCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(ThreadServiceDefinition);
  const show = ({ thread }: { thread?: Thread }): void => cli.print(Thread, thread, (one) => threadTable([one]));
  const group = program.command('thread').description('Threads: incidents, scheduled runs and side questions');

  group
    .command('overview')
    .description('The handover: what is open, what waits, and what changed since your last visit')
    .action(async () => {
      const overview = await service().getOverview({});
      cli.print(GetOverviewResponse, overview, overviewText);
      // A script that polls it is no visit.
      if (!cli.isJson) await markSeen(cli, overview);
    });
  group
    .command('list')
    .description('List threads, the newest first')
    .option('-c, --channel <channel>', 'only in this channel')
    .option('--open', 'leave out the resolved ones')
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(async ({ channel, open, ...paging }: Paging & { channel?: string; open?: boolean }) => {
      const page = await service().listThreads({ channel, openOnly: open, ...pageOf(paging) });
      cli.print(ListThreadsResponse, page, () => withNextPage(threadTable(page.threads), page.nextPageToken));
    });
  group
    .command('show <thread>')
    .description('Show one thread, with its alerts and its conclusion')
    .action(async (threadId: string) =>
      cli.print(GetThreadResponse, await service().getThread({ threadId }), threadText),
    );
  group
    .command('stop <thread>')
    .description("Abort a thread's tasks with their commands, and any /run")
    .option('-y, --yes', 'go ahead even if an approved change is running')
    .action(async (threadId: string, { yes }: { yes?: boolean }) => {
      if (!yes && (await service().getThread({ threadId })).thread?.runningChange)
        await confirmInterruption(cli, 'warn');
      show(await service().controlThread({ threadId, control: 'THREAD_CONTROL_STOP' }));
    });
  for (const [name, control, description] of CONTROLS) {
    group
      .command(`${name} <thread>`)
      .description(description)
      .action(async (threadId: string) => show(await service().controlThread({ threadId, control })));
  }
}

async function markSeen(cli: Cli, { readTime }: GetOverviewResponse): Promise<void> {
  try {
    await cli.client(ThreadServiceDefinition).markOverviewSeen({ readTime });
  } catch (error) {
    // An API key is no person, and has no visits.
    if (!hasCode(error, 'auth.forbidden')) throw error;
  }
}
