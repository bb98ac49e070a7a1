import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { findAnyProgram, findProgram } from '../src/programs/findProgram.ts';
import { BOTH_SERVERS } from '../src/stores/bothServers.ts';

const SOURCE = {
  name: 'sample-server',
  debian: { packages: ['sample'], path: 'usr/bin/sample-server' },
  condaForge: ['sample'],
};

describe('finding a program', () => {
  const original = { ...process.env };
  let folder;
  const provide = (name, script) => writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  beforeEach(() => {
    folder = temporaryFolder();
    Object.assign(process.env, { PATH: folder, XDG_CACHE_HOME: join(folder, 'cache') });
  });
  afterEach(() => {
    delete process.env.XDG_CACHE_HOME;
    Object.assign(process.env, original);
  });

  it('prefers the one on PATH', async () => {
    provide('sample-server', '');

    expect(await findProgram(SOURCE)).to.deep.equal({ path: join(folder, 'sample-server'), env: {} });
  });

  it('tries Debian, then conda-forge, and ends with the command that installs it', async () => {
    provide('apt-get', 'echo "no route to the mirror" >&2; exit 100');
    provide('micromamba', 'echo "nothing provides it" >&2; exit 1');

    const { message } = await findProgram(SOURCE).catch((error) => error);

    expect(message).to.match(
      /no route to the mirror.*nothing provides it.*Install it with: sudo apt-get install sample$/s,
    );
  });

  it('names both servers, with the package manager that is present', async () => {
    provide('dnf', '');

    const { message } = await findProgram({ ...SOURCE, byHand: BOTH_SERVERS }).catch((error) => error);

    expect(message).to.contain('sudo dnf install mariadb-server redis').and.not.contain('apt-get');
  });

  it('names the other ways out on a machine with no package manager', async () => {
    const { message } = await findProgram({ ...SOURCE, byHand: BOTH_SERVERS }).catch((error) => error);

    expect(message)
      .to.match(/put it on PATH.*MariaDB or MySQL, and Redis.*NYX_MYSQL_URL/s)
      .and.not.contain('sudo');
  });

  it('tells why a stand-in could not be fetched either', async () => {
    provide('micromamba', 'echo "nothing provides it" >&2; exit 1');

    const { message } = await findAnyProgram([{ name: 'first-choice' }, SOURCE]).catch((error) => error);

    expect(message).to.match(/nothing provides it.*Could not get first-choice/s);
  });
});
