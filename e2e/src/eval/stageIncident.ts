import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { atEndOfFile } from '../cleanups.ts';
import { freePort } from '../freePort.ts';
import { sharedFolder } from '../sharedFolder.ts';
import type { Incident } from './incidents.ts';

export interface StagedIncident extends Incident {
  folder: string;
}

export async function stageIncident(incident: Incident): Promise<StagedIncident> {
  const [folder, port] = [sharedFolder(), String(await freePort())];
  const filledIn = (text: string): string => text.replaceAll('{folder}', folder).replaceAll('{port}', port);
  for (const [name, content] of Object.entries(incident.files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), filledIn(content), { mode: 0o644 });
  }
  for (const [name, target] of Object.entries(incident.links ?? {})) symlinkSync(target, join(folder, name));
  if (incident.listener) await listen(incident.listener, port);
  return { ...incident, folder, question: filledIn(incident.question), clue: filledIn(incident.clue) };
}

/** The port is in its title too, since `ss` names only the processes of the user who asks. */
async function listen(name: string, port: string): Promise<void> {
  const script = `process.title = '${name} --port ${port}'; net.createServer().listen(${port}, '127.0.0.1', () => console.log())`;
  const listener = spawn(process.execPath, ['--eval', script], { stdio: ['ignore', 'pipe', 'inherit'] });
  atEndOfFile(() => listener.kill());
  await once(listener.stdout, 'data');
}
