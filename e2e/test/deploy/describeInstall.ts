import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { copySettings, LaunchedCopy } from '@nythronix/e2e/LaunchedCopy';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { newStores } from '@nythronix/e2e/testStores';
import { expect } from 'chai';

/** `source` gives what to pass to `npm install --global`. */
export function describeInstall(title, source) {
  describe(`installed outside the checkout, from ${title}`, () => {
    const prefix = temporaryFolder();
    let settings, copy;

    async function launch() {
      const { mysqlUrl, redisUrl, redisPrefix } = await newStores();
      const own = await copySettings({
        NYX_MYSQL_URL: mysqlUrl,
        NYX_REDIS_URL: redisUrl,
        NYX_REDIS_PREFIX: redisPrefix,
      });
      return { settings: own, copy: await new LaunchedCopy(own, [join(prefix, 'bin/nythronix')], prefix).ready() };
    }

    before(async function () {
      this.timeout(900_000);
      const install = ['install', '--global', '--prefix', prefix, '--prefer-offline', await source()];
      await runToEnd('npm', install, { cwd: prefix });
      ({ settings, copy } = await launch());
    });

    it('uses the MySQL and Redis that it is given', () => {
      expect(readdirSync(settings.NYX_DATA_DIR)).to.not.include.any.members(['mariadb', 'mysql', 'redis']);
    });

    it('serves the cabinet', async () => {
      expect(await (await fetch(`http://127.0.0.1:${settings.NYX_PORT}/`)).text()).to.contain('/_next/static/');
    });

    it('runs a read with nyx, while a second copy runs beside it', async () => {
      await launch();
      const env = { NYX_CONFIG: copy.profilePath };

      const { json } = await runCommand(join(prefix, 'bin/nyx'), ['--json', 'exec', 'local', '--', 'echo', 'ok'], {
        env,
      });

      expect(json).to.include({ exitCode: 0, stdout: 'ok\n' });
    });
  });
}
