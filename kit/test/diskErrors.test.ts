import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { diskErrorOf } from '../src/service/store/diskErrors.ts';

describe('the disk of a database that does not answer', () => {
  it('is named when it is mounted read-only', () => {
    const folder = mkdtempSync(join(tmpdir(), 'read-only-'));
    const program = `import { diskErrorOf } from '${new URL('../src/service/store/diskErrors.ts', import.meta.url)}';
      console.log(diskErrorOf(Object.assign(new Error(), { fatal: true }), process.argv[1])?.code);`;
    const script = 'mount -t tmpfs -o ro small "$0" && exec "$@" "$0"';
    const node = [process.execPath, '--import=tsx', '--input-type=module', '--eval', program];

    const output = execFileSync('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, folder, ...node]);
    rmdirSync(folder);

    expect(String(output)).to.equal('service.read_only\n');
  });

  it('is not blamed when it is sound, or for words that a user wrote', () => {
    const duplicate = Object.assign(new Error("Duplicate entry 'No space left on device'"), { errno: 1062 });

    expect(diskErrorOf(Object.assign(new Error(), { fatal: true }), tmpdir())).to.equal(undefined);
    expect(diskErrorOf(duplicate, tmpdir())).to.equal(undefined);
  });
});
