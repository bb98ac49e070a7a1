import { hasCode, refused } from '@nythronix/kit/common/errors';
import { ExecServiceDefinition, FleetRun } from '@nythronix/proto/exec';
import type { Command } from 'commander';
import { count, requestIdOption, seconds } from '../arguments.ts';
import { awaitApproval } from '../awaitApproval.ts';
import type { Cli } from '../cli.ts';
import { fleetText, progressText } from '../display/execution.ts';
import { type PlanOptions, printCard, requestCard, withPlanOptions } from './approval.ts';

function show(cli: Cli, run: FleetRun | undefined): void {
  const isRunning = run?.state === 'FLEET_RUN_STATE_RUNNING' || Boolean(run?.runningMachineNames.length);
  cli.print(FleetRun, run, isRunning ? progressText : fleetText);
  if (!isRunning && run?.succeeded !== run?.total) process.exitCode = 1;
}

export async function watchRollout(cli: Cli, cardId: string): Promise<void> {
  const { id } = await awaitApproval(cli, cardId);
  let runId: string | undefined;
  for await (const { fleetRun } of cli.client(ExecServiceDefinition).watchRollout({ approvalId: id })) {
    if (!fleetRun) continue;
    if (!runId && !cli.isJson) cli.note(`Rollout ${(runId = fleetRun.id)}`);
    show(cli, fleetRun);
  }
}

export function addFleetCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(ExecServiceDefinition);
  const group = program
    .command('fleet')
    .description("One command on every machine that a selector matches: role=web,env=prod, or '*'");

  group
    .command('read <selector> <command...>')
    .usage('<selector> [options] -- <command...>')
    .description('Run a read at once, and group identical results')
    .option('--timeout <secs>', 'its time limit (default: 60)', seconds)
    .addOption(requestIdOption())
    .action(
      async (selector: string, words: string[], { timeout, requestId }: { timeout?: number; requestId: string }) => {
        const request = { requestId, selector, command: words.join(' '), timeoutSecs: timeout };
        const { fleetRun } = await service()
          .execFleet(request, { timeoutMs: Infinity })
          .catch((error: unknown) => {
            throw hasCode(error, 'approval.required')
              ? refused(error.code, `${error.message} Use nyx fleet change.`)
              : error;
          });
        show(cli, fleetRun);
      },
    );

  withPlanOptions(group.command('change <selector> <command...>').usage('<selector> [options] -- <command...>'))
    .description('Post one card; once approved it rolls out: a canary, then batches')
    .option('--batch-size <count>', 'machines at a time (default: a tenth)', count)
    .option('--soak <time>', 'a pause after the canary and between batches', seconds)
    .option('--deadline <time>', 'no machine starts later than this after approval (default: 1h)', seconds)
    .action(
      (
        selector: string,
        words: string[],
        options: PlanOptions & { batchSize?: number; soak?: number; deadline?: number },
      ) =>
        requestCard(cli, words, options, {
          selector,
          rollout: {
            batchSize: options.batchSize ?? 0,
            deadlineSecs: options.deadline ?? 0,
            soakSecs: options.soak ?? 0,
          },
        }),
    );

  group
    .command('watch <approval-id>')
    .description('Follow a rollout to its end')
    .action((cardId: string) => watchRollout(cli, cardId));

  group
    .command('halt <rollout-id>')
    .description('Start no more machines')
    .action(async (fleetRunId: string) => {
      cli.print(FleetRun, (await service().haltRollout({ fleetRunId })).fleetRun, progressText);
    });

  group
    .command('retry <rollout-id>')
    .description('Post a card for the machines that were left, or show the one that waits')
    .addOption(requestIdOption())
    .action(async (fleetRunId: string, { requestId }: { requestId: string }) => {
      await printCard(cli, await service().retryRollout({ requestId, fleetRunId }));
    });
}
