import { fileURLToPath } from 'node:url';
import { messageOf } from '@nythronix/kit/errors';
import { readSettings } from '@nythronix/kit/settings';
import { Command } from 'commander';
import { launch } from './launcher/launch.ts';
import { settingsSchema } from './settings.ts';

// This file runs as dist/deploy.mjs.
const packageFolder = fileURLToPath(new URL('..', import.meta.url));

const stopping = new AbortController();
// Ctrl-C under npm arrives twice, from the terminal and from npm, so a repeat must not hurry anything.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
// A closed terminal must not cut the shutdown short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = new Command('nythronix').description('Runs Nythronix on this machine, and looks after its data.');

program
  .command('start', { isDefault: true })
  .description('run everything until Ctrl-C')
  .action(() => launch(packageFolder, readSettings(settingsSchema), stopping.signal).catch(unlessStopping));

function unlessStopping(error: unknown): void {
  if (!stopping.signal.aborted) throw error;
}

try {
  await program.parseAsync();
  process.exit(0);
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
