import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { freePort } from '@nythronix/e2e/freePort';
import { copySettings, nythronix } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { newStores } from '@nythronix/e2e/testStores';
import { expect } from 'chai';
import { create as createArchive } from 'tar';

async function refusalOf(args, settings) {
  const { exitCode, stderr } = await nythronix(args, settings);
  expect(exitCode, stderr).to.equal(1);
  expect(stderr).to.not.match(/^\s+at /m);
  return stderr;
}

function archiveOf(files) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const file = join(folder, 'backup.tar.gz');
  createArchive({ cwd: folder, file, gzip: true, sync: true }, Object.keys(files));
  return file;
}

describe('nythronix names the cause when it cannot go on', () => {
  let settings;

  before(() => buildOnce());
  beforeEach(async () => (settings = await copySettings()));

  it('with a busy port', async () => {
    const other = createServer().listen(Number(settings.NYX_GRPC_PORT), '127.0.0.1');
    await once(other, 'listening');

    const message = await refusalOf([], settings).finally(() => other.close());

    expect(message).to.contain(`Port ${settings.NYX_GRPC_PORT} is in use by another program. Set NYX_GRPC_PORT`);
  });

  it('with a port that is not a number', async () => {
    expect(await refusalOf([], { ...settings, NYX_PORT: 'eighty' })).to.contain('NYX_PORT: it must be a number');
  });

  it('with a MySQL that does not answer', async () => {
    const socket = join(temporaryFolder(), 'absent.sock');
    const stores = {
      NYX_MYSQL_URL: `mysql://app:hunter2@localhost/app?socket=${socket}`,
      NYX_REDIS_URL: `unix://${socket}`,
    };

    const message = await refusalOf([], { ...settings, ...stores });

    expect(message).to.contain(`Could not use MySQL at ${socket}`).and.not.contain('hunter2');
  });

  it('with a Redis that does not answer', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const stores = { NYX_MYSQL_URL: (await newStores()).mysqlUrl, NYX_REDIS_URL: `redis://:hunter2@${address}` };

    const message = await refusalOf([], { ...settings, ...stores });

    expect(message).to.contain(`Could not use Redis at ${address}`).and.not.contain('hunter2');
  });

  it('with a database whose secrets are gone', async () => {
    mkdirSync(join(settings.NYX_DATA_DIR, 'mariadb'), { recursive: true });

    expect(await refusalOf([], settings)).to.contain('secrets.json is missing');
  });

  it('with a mistyped command', async () => {
    expect(await refusalOf(['bakup'], settings)).to.contain('Did you mean backup?');
  });

  it('with a backup of a folder that holds nothing', async () => {
    const file = join(temporaryFolder(), 'backup.tar.gz');

    expect(await refusalOf(['backup', file], settings)).to.contain('holds no installation');
    expect(existsSync(file)).to.equal(false);
  });

  it('with a backup that was cut short, is something else, or comes from a later release', async () => {
    const later = archiveOf({ 'manifest.json': '{"format": 999, "createTime": ""}' });
    const cut = `${later}.cut`;
    writeFileSync(cut, readFileSync(later).subarray(0, -4));

    expect(await refusalOf(['restore', cut], settings)).to.contain('is damaged');
    expect(await refusalOf(['restore', archiveOf({ 'notes.txt': '' })], settings)).to.contain(
      'is not a Nythronix backup',
    );
    expect(await refusalOf(['restore', later], settings)).to.contain('comes from a later release');
  });
});
