import { ListPresetsResponse, Preset, WorkerServiceDefinition } from '@nythronix/proto/chat';
import type { Command } from 'commander';
import { editOf } from '@nythronix/kit/common/edits';
import { commaList, requestIdOption, textFrom } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { fields, table } from '../display/text.ts';
import { allPresets, pickNamed } from '../lookUp.ts';

function details({ name, id, mcpServers, instructions }: Preset): string {
  return fields({ Name: name, Id: id, 'MCP servers': mcpServers.join(', '), Instructions: instructions });
}

export function addPresetCommands(program: Command, cli: Cli): void {
  const service = cli.lazyClient(WorkerServiceDefinition);
  const group = program.command('preset').description('Skills for workers');

  group
    .command('list')
    .description('List presets')
    .action(async () => {
      const presets = await allPresets(cli);
      cli.print(ListPresetsResponse, { presets, nextPageToken: '' }, () =>
        table(presets, {
          name: (row) => row.name,
          from: (row) => (row.builtIn ? 'built in' : 'yours'),
          'mcp servers': (row) => row.mcpServers.join(', '),
        }),
      );
    });

  group
    .command('show <preset>')
    .description('Show one preset')
    .action(async (name: string) => {
      cli.print(Preset, pickNamed('preset', await allPresets(cli), name), details);
    });

  group
    .command('save <name>')
    .description('Make a preset, or change the one of that name')
    .option('--instructions <text>', 'text for the prompt; - reads standard input')
    .option('--mcp-servers <a,b>', 'by the names that the host gave them', commaList)
    .addOption(requestIdOption())
    .action(async (name: string, options: { instructions?: string; mcpServers?: string[]; requestId: string }) => {
      const current = (await allPresets(cli)).find((preset) => preset.name.toLowerCase() === name.trim().toLowerCase());
      const instructions =
        options.instructions === undefined ? current?.instructions : await textFrom([options.instructions]);
      const preset = { id: current?.id, name, instructions, mcpServers: options.mcpServers ?? current?.mcpServers };
      const edit = current && editOf({ ...options, requestId: undefined, name });
      cli.print(Preset, (await service().savePreset({ requestId: options.requestId, preset, edit })).preset, details);
    });

  group
    .command('delete <preset>')
    .description('Delete a preset that no worker uses')
    .action(async (name: string) => {
      await service().deletePreset({ presetId: pickNamed('preset', await allPresets(cli), name).id });
      cli.done('Deleted.');
    });
}
