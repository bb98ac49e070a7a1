import { allPages } from '@nythronix/kit/common/allPages';
import {
  CreateAlertHookResponse,
  IntegrationServiceDefinition,
  ListAlertHooksResponse,
  ListAlertsResponse,
} from '@nythronix/proto/chat';
import type { Command } from 'commander';
import { limitOption, pageOf, pageTokenOption, type Paging, requestIdOption } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, table, timeText, withNextPage } from '../display/text.ts';

export function addAlertCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(IntegrationServiceDefinition);
  const group = program.command('alert-hook').description('Webhooks through which alerts start the work');

  group
    .command('create <name>')
    .description('Make a hook for Alertmanager, Grafana or plain JSON; its secret is shown this once')
    .requiredOption('-c, --channel <channel>', 'where its alerts go')
    .addOption(requestIdOption())
    .action(async (name: string, options: { channel: string; requestId: string }) => {
      cli.print(CreateAlertHookResponse, await service().createAlertHook({ name, ...options }), (made) =>
        fields({ URL: made.alertHook?.url, 'Bearer token': made.secret }),
      );
    });

  group
    .command('list')
    .description('List hooks')
    .action(async () => {
      const alertHooks = (await allPages(service().listAlertHooks)).flatMap((page) => page.alertHooks);
      cli.print(ListAlertHooksResponse, { alertHooks, nextPageToken: '' }, () =>
        table(alertHooks, {
          name: (row) => row.name,
          channel: (row) => row.channelName,
          'last request': (row) => timeText(row.lastReceiveTime),
          url: (row) => row.url,
          problem: (row) => row.problem,
        }),
      );
    });

  group
    .command('alerts <hook>')
    .description("List a hook's firing alerts, newest first")
    .option('--all', 'with those that ended')
    .addOption(limitOption())
    .addOption(pageTokenOption())
    .action(async (alertHook: string, options: Paging & { all?: boolean }) => {
      const page = await service().listAlerts({ alertHook, includeResolved: options.all, ...pageOf(options) });
      cli.print(ListAlertsResponse, page, ({ alerts, nextPageToken }) =>
        withNextPage(
          table(alerts, {
            name: (row) => row.name,
            severity: (row) => row.severity,
            since: (row) => timeText(row.startTime),
            resolved: (row) => timeText(row.resolveTime),
            repeats: (row) => row.repeatCount,
            summary: (row) => row.summary,
          }),
          nextPageToken,
        ),
      );
    });

  group
    .command('delete <hook>')
    .description('Delete a hook; its messages stay')
    .action(async (alertHook: string) => {
      await service().deleteAlertHook({ alertHook });
      cli.done('Deleted.');
    });
}
