import { allPages } from '@nythronix/kit/common/allPages';
import { hasCode, invalid } from '@nythronix/kit/common/errors';
import { MAX_FILE_BYTES } from '@nythronix/kit/common/planFiles/yamlFields';
import { ListRunbooksResponse, Runbook, RunbookServiceDefinition } from '@nythronix/proto/exec';
import type { Command } from 'commander';
import { count } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { table, timeText } from '../display/text.ts';
import { readTextFile } from '../readTextFile.ts';
import { planFileOf, requestPlan, type RolloutOptions, withRolloutOptions } from './plan.ts';

function valuesOf(pairs: string[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw invalid('cli.usage', `Give each parameter as name=value, not as ${pair}.`);
    if (values.has(name.toLowerCase())) throw invalid('cli.usage', `${name} is given twice.`);
    values.set(name.toLowerCase(), value);
  }
  return Object.fromEntries(values);
}

export function addRunbookCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(RunbookServiceDefinition);
  const group = program.command('runbook').description('Saved plans with parameters');

  async function latestVersion(name: string): Promise<number | undefined> {
    try {
      return (await service().getRunbook({ runbook: name })).runbook?.version;
    } catch (error) {
      if (hasCode(error, 'runbook.not_found')) return 0;
      throw error;
    }
  }

  group
    .command('list')
    .description('List runbooks')
    .action(async () => {
      const runbooks = (await allPages((page) => service().listRunbooks(page))).flatMap((page) => page.runbooks);
      cli.print(ListRunbooksResponse, { runbooks, nextPageToken: '' }, () =>
        table(runbooks, {
          name: (row) => row.name,
          version: (row) => row.version,
          parameters: (row) => row.parameters.map(({ name }) => name).join(', '),
          description: (row) => row.description,
        }),
      );
    });

  group
    .command('show <runbook>')
    .description("Print a runbook's file")
    .option('--at <version>', 'an earlier version', count)
    .action(async (name: string, { at }: { at?: number }) => {
      const { runbook } = await service().getRunbook({ runbook: name, version: at });
      if (runbook && !cli.isJson) {
        cli.note(`Version ${runbook.version}, saved by ${runbook.savedByName} at ${timeText(runbook.saveTime)}`);
      }
      cli.print(Runbook, runbook, ({ file }) => file.replace(/\n$/, ''));
    });

  group
    .command('save <name>')
    .description('Make a runbook, or its next version')
    .option('-f, --file <path>', 'in YAML or JSON; - reads standard input')
    .option('--from <approval-id>', "take a card's plan")
    .option('--base <version>', 'refuse unless this is the latest version; 0 for a new runbook', count)
    .action(async (name: string, { file: path, from, base }: { file?: string; from?: string; base?: number }) => {
      if (Boolean(path) === Boolean(from)) throw invalid('cli.usage', 'Give either --file or --from.');
      const file = await (path ? readTextFile(path, MAX_FILE_BYTES) : planFileOf(cli, from ?? ''));
      const { runbook } = await service().saveRunbook({ name, file, baseVersion: base ?? (await latestVersion(name)) });
      cli.print(Runbook, runbook, (saved) => `${saved.name} is at version ${saved.version}.`);
    });

  withRolloutOptions(group.command('run <runbook> <machine-or-selector> [name=value...]'))
    .description('Post a card for a runbook, which starts by itself on approval')
    .option('--at <version>', 'an earlier version', count)
    .action((runbook: string, target: string, pairs: string[], options: RolloutOptions & { at?: number }) =>
      requestPlan(cli, target, options, { runbook: { runbook, version: options.at ?? 0, values: valuesOf(pairs) } }),
    );

  group
    .command('delete <runbook>')
    .description('Delete a runbook with all its versions')
    .action(async (runbook: string) => {
      await service().deleteRunbook({ runbook });
      cli.done('Deleted.');
    });
}
