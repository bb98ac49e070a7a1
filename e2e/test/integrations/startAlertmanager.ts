import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { atEndOfFile } from '../../src/cleanups.ts';
import { freePort } from '../../src/freePort.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

/** Debian's build has its templates' folder compiled in. An unpacked package needs a relative path of the same length. */
function relocated(program: Buffer): Buffer {
  const text = program.toString('latin1').replaceAll('/usr/share/prometheus/', 'usr//share/prometheus/');
  return Buffer.from(text, 'latin1');
}

/** Returns its URL. */
export async function startAlertmanager(mesh, program, configuration) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const command = join(folder, 'alertmanager');
  writeFileSync(command, relocated(readFileSync(program.path)), { mode: 0o700 });
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(configuration));
  const alertmanager = await mesh.run({
    name: `alertmanager-${port}`,
    command,
    cwd: join(program.path, '../../..'),
    env: program.env,
    args: [
      `--config.file=${folder}/config.yml`,
      `--storage.path=${folder}`,
      `--web.listen-address=127.0.0.1:${port}`,
      '--cluster.listen-address=',
    ],
    readyLine: /Listening on/,
  });
  atEndOfFile(() => alertmanager.stop());
  return `http://127.0.0.1:${port}`;
}
