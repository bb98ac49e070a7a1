import {
  GetTokenUseResponse,
  ListWorkersResponse,
  type MemoryScope,
  Worker,
  WorkerServiceDefinition,
  type WorkerSettings,
} from '@nythronix/proto/chat';
import type { Command } from 'commander';
import { editOf } from '@nythronix/kit/common/edits';
import { count, enumValue, requestIdOption, wholeNumber } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, table, wordFor } from '../display/text.ts';
import { allPresets, allWorkers, pickNamed, workerNamed } from '../lookUp.ts';

type SettingsOptions = Partial<Omit<WorkerSettings, 'presetId'>> & { preset?: string };

function desiredText({ archived, desiredState }: Worker): string {
  return archived ? 'archived' : wordFor(desiredState);
}

function details(worker: Worker): string {
  return fields({
    Name: worker.name,
    Id: worker.id,
    Desired: desiredText(worker),
    Observed: [wordFor(worker.observedState), worker.observedReason].filter(Boolean).join(': '),
    Model: worker.model,
    Problem: worker.problem,
    'Memory scope': wordFor(worker.memoryScope),
    Machines: worker.settings?.machineSelector,
    'Daily token cap': worker.settings?.dailyTokenCap || undefined,
    Zone: worker.settings?.zone,
  });
}

function withSettings(command: Command): Command {
  return command
    .option('--preset <preset>', 'its skills; empty for none')
    .option('--zone <text>', 'its zone of responsibility')
    .option('--machine-selector <labels>', 'limit it to these machines; empty for all')
    .option('--daily-token-cap <tokens>', '0 for no cap', wholeNumber);
}

async function settingsFrom(cli: Cli, { preset, ...settings }: SettingsOptions): Promise<Partial<WorkerSettings>> {
  if (preset === undefined) return settings;
  return { ...settings, presetId: preset && pickNamed('preset', await allPresets(cli), preset).id };
}

export function addWorkerCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(WorkerServiceDefinition);
  const show = ({ worker }: { worker?: Worker }): void => cli.print(Worker, worker, details);
  const group = program.command('worker').description('AI workers');

  group
    .command('list')
    .description('List workers')
    .option('--archived', 'include archived ones')
    .action(async ({ archived }: { archived?: boolean }) => {
      const workers = await allWorkers(cli, archived);
      cli.print(ListWorkersResponse, { workers, nextPageToken: '' }, () =>
        table(workers, {
          name: (row) => row.name,
          desired: (row) => desiredText(row),
          observed: (row) => wordFor(row.observedState),
          model: (row) => row.model,
          note: (row) => row.observedReason || row.problem,
        }),
      );
    });

  group
    .command('show <worker>')
    .description('Show one worker')
    .action(async (name: string) => show({ worker: await workerNamed(cli, name) }));

  withSettings(group.command('create <name>').description('Make a worker; it is stopped until you start it'))
    .option(
      '--memory-scope <scope>',
      'worker or channel (default: worker)',
      enumValue('MEMORY_SCOPE', ['worker', 'channel']),
    )
    .addOption(requestIdOption())
    .action(async (name: string, options: SettingsOptions & { memoryScope?: MemoryScope; requestId: string }) => {
      const { memoryScope, requestId, ...settings } = options;
      show(await service().createWorker({ requestId, name, memoryScope, settings: await settingsFrom(cli, settings) }));
    });

  withSettings(group.command('edit <worker>').description('Rename a worker, or change its settings'))
    .option('--name <name>', 'its new name')
    .action(async (worker: string, { name, ...options }: SettingsOptions & { name?: string }) => {
      const settings = await settingsFrom(cli, options);
      const edit = editOf({ ...settings, name });
      show(
        edit.fields.length > 0
          ? await service().updateWorker({ worker, settings, name, edit })
          : await service().getWorker({ worker }),
      );
    });
  group
    .command('archive <worker>')
    .description('Stop it, take it out of its channels and hide it; its memory stays')
    .option('--undo', 'restore it, stopped')
    .action(async (worker: string, { undo }: { undo?: boolean }) => {
      show(await service().updateWorker({ worker, archived: !undo }));
    });

  group
    .command('start <worker>')
    .description('Have the supervisor run it')
    .action(async (worker: string) => {
      show(await service().setDesiredState({ worker, desiredState: 'DESIRED_STATE_RUNNING' }));
    });
  group
    .command('stop <worker>')
    .description('Have the supervisor remove it')
    .action(async (worker: string) => {
      show(await service().setDesiredState({ worker, desiredState: 'DESIRED_STATE_STOPPED' }));
    });

  group
    .command('usage <worker>')
    .description('Show its token use for each UTC day')
    .option('--days <days>', 'how far back (default: 30)', count)
    .action(async (worker: string, options: { days?: number }) => {
      cli.print(GetTokenUseResponse, await service().getTokenUse({ worker, ...options }), ({ days }) =>
        table(days, {
          day: (row) => row.day,
          prompt: (row) => row.tokenUse?.promptTokens,
          cached: (row) => row.tokenUse?.cachedTokens,
          completion: (row) => row.tokenUse?.completionTokens,
        }),
      );
    });
}
