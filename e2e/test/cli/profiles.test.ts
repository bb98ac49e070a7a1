import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { sharedMesh } from '../../src/mesh.ts';
import { runNyx } from '../../src/runCommand.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

describe("nyx's logout and organization switch", () => {
  let organization, folder, defaultPath;
  const nyx = (args, env = {}) =>
    runNyx('', ['--json', ...args], { env: { XDG_CONFIG_HOME: folder, NYX_DATA_DIR: folder, ...env } });

  beforeEach(async () => {
    organization = await (await sharedMesh()).newOrganization();
    folder = temporaryFolder();
    defaultPath = join(folder, 'nythronix/default.json');
  });

  it('touch no file when the credential is in NYX_TOKEN', async () => {
    mkdirSync(join(folder, 'nythronix'));
    writeFileSync(defaultPath, 'another profile');
    const { server, token } = JSON.parse(readFileSync(organization.owner.profilePath, 'utf8'));
    const env = { NYX_SERVER: server, NYX_TOKEN: token };
    expect((await nyx(['organization', 'switch', organization.id], env)).json.error.code).to.equal('cli.profile');
    expect((await nyx(['logout'], env)).exitCode).to.equal(0);
    expect(readFileSync(defaultPath, 'utf8')).to.equal('another profile');
  });

  it("change the data folder's profile when that was the one used", async () => {
    const localPath = join(folder, 'cli.json');
    copyFileSync(organization.owner.profilePath, localPath);
    const before = readFileSync(localPath, 'utf8');
    expect((await nyx(['organization', 'switch', organization.id])).json.id).to.equal(organization.id);
    expect(readFileSync(localPath, 'utf8')).not.to.equal(before);
    expect(existsSync(defaultPath)).to.equal(false);
    await nyx(['logout']);
    expect(existsSync(localPath)).to.equal(false);
  });
});
