import { allPages } from '@nythronix/kit/common/allPages';
import { refused } from '@nythronix/kit/common/errors';
import {
  type CreateNotifierRequest,
  CreateNotifierResponse,
  Delivery,
  IntegrationServiceDefinition,
  ListDeliveriesResponse,
  ListNotifiersResponse,
} from '@nythronix/proto/chat';
import type { Command } from 'commander';
import {
  enumValue,
  limitOption,
  pageOf,
  pageTokenOption,
  type Paging,
  readSecret,
  requestIdOption,
} from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, table, timeText, withNextPage, wordFor } from '../display/text.ts';

export function addNotifierCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(IntegrationServiceDefinition);
  const group = program.command('notifier').description('Where waiting cards are announced');

  group
    .command('create <name>')
    .description('Add one; it asks for the URL or the bot token, or reads it from standard input')
    .requiredOption(
      '--kind <kind>',
      'slack, telegram or webhook',
      enumValue('NOTIFIER_KIND', ['slack', 'telegram', 'webhook']),
    )
    .option('--chat-id <id>', "for Telegram: the chat's number, or a public channel's @name")
    .option('-c, --channel <channel>', 'only the cards of this channel')
    .option('--hide-command', 'leave the command and the reason out')
    .addOption(requestIdOption())
    .action(async (name: string, options: Partial<CreateNotifierRequest>) => {
      const address =
        options.kind === 'NOTIFIER_KIND_TELEGRAM'
          ? { botToken: await readSecret('Bot token') }
          : { url: await readSecret('Webhook URL') };
      cli.print(CreateNotifierResponse, await service().createNotifier({ name, ...options, ...address }), (made) =>
        fields({ Name: made.notifier?.name, To: made.notifier?.destination, 'Signing secret': made.signingSecret }),
      );
    });

  group
    .command('list')
    .description('List notifiers')
    .action(async () => {
      const notifiers = (await allPages(service().listNotifiers)).flatMap((page) => page.notifiers);
      cli.print(ListNotifiersResponse, { notifiers, nextPageToken: '' }, () =>
        table(notifiers, {
          name: (row) => row.name,
          kind: (row) => wordFor(row.kind),
          to: (row) => row.destination,
          channel: (row) => row.channelName || 'all',
          problem: (row) => row.problem,
        }),
      );
    });

  group
    .command('test <notifier>')
    .description('Send a test notification')
    .action(async (notifier: string) => {
      const { delivery } = await service().testNotifier({ notifier });
      if (delivery?.problem) throw refused('notifier.failed', delivery.problem);
      cli.print(Delivery, delivery, () => 'Sent.');
    });

  group
    .command('deliveries <notifier>')
    .description('List what it sent or failed to send, newest first')
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(async (notifier: string, paging: Paging) => {
      const page = await service().listDeliveries({ notifier, ...pageOf(paging) });
      cli.print(ListDeliveriesResponse, page, ({ deliveries, nextPageToken }) =>
        withNextPage(
          table(deliveries, {
            time: (row) => timeText(row.createTime),
            card: (row) => row.approvalId || 'test',
            state: (row) => wordFor(row.state),
            attempts: (row) => row.attempts,
            problem: (row) => row.problem,
          }),
          nextPageToken,
        ),
      );
    });

  group
    .command('delete <notifier>')
    .description('Delete a notifier')
    .action(async (notifier: string) => {
      await service().deleteNotifier({ notifier });
      cli.done('Deleted.');
    });
}
