import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from '@nythronix/e2e/eventually';
import { copySettings, LaunchedCopy, NYTHRONIX } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { processTree } from '@nythronix/e2e/processTree';
import { runCommand, runNyx } from '@nythronix/e2e/runCommand';
import { expect } from 'chai';

describe('a data folder whose disk fills up', () => {
  let disk, profile;
  const nyx = (...args) => runNyx(profile, args, { signal: AbortSignal.timeout(60_000) });

  before(async () => {
    await buildOnce();
    const settings = await copySettings();
    const folder = dirname(settings.NYX_DATA_DIR);
    const script = 'mount -t tmpfs -o size=400m small "$0" && exec "$@"';
    const command = ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, folder, process.execPath, NYTHRONIX];
    const copy = await new LaunchedCopy(settings, command).ready();
    // The small disk exists only in the product's own mount namespace.
    const inside = processTree(copy.process.pid).find(({ commandLine }) => commandLine.includes('svc-chat.mjs'));
    disk = `/proc/${inside.pid}/root${folder}`;
    profile = join(disk, 'data/cli.json');
    const { stderr } = await runCommand('dd', ['if=/dev/zero', `of=${disk}/filler`, 'bs=1M', 'count=400']);
    expect(stderr).to.contain('No space left');
  });

  it('is named by nyx doctor', async () => {
    expect((await nyx('doctor')).stdout).to.match(/FAIL {2}MySQL: The disk .* is full/);
  });

  it('is named by a read whose output cannot be stored', async () => {
    let result;
    for (let count = 0; count < 10 && !result?.exitCode; count++)
      result = await nyx('exec', 'local', '--', 'seq', '50000');

    expect(result.stderr).to.match(/disk .* is full/);
  });

  it('is named by the first write that needs space', async () => {
    let result;
    for (let count = 0; count < 50 && !result?.exitCode; count++) {
      result = await nyx('--json', 'channel', 'send', 'general', randomBytes(15_000).toString('hex'));
    }

    expect(result.stdout + result.stderr).to.contain('service.disk_full');
    // MariaDB may have crashed on that write.
    expect((await nyx('doctor')).stdout).to.match(/FAIL .* disk .* is full/);
  });

  it('serves again once there is space', async () => {
    rmSync(join(disk, 'filler'));

    await eventually(async () =>
      expect((await nyx('doctor')).stdout)
        .to.contain('ok    MySQL')
        .and.contain('ok    Redis'),
    );
    await eventually(async () => expect((await nyx('exec', 'local', '--', 'echo', 'back')).stdout).to.equal('back\n'));
  });
});
