// Installs and builds everything from nothing, which takes minutes: `npm run test:fresh-clone`.
import { mkdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { copySettings, LaunchedCopy } from '@nythronix/e2e/LaunchedCopy';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { expect } from 'chai';
import { describeInstall } from '../deploy/describeInstall.ts';
import { doMainJob } from './mainJob.ts';
import { sourceRepository } from './sourceRepository.ts';

const { username } = userInfo();

for (const user of username === 'root' ? ['nobody', 'root'] : [username]) {
  describe(`npm start in a fresh clone, as ${user} with an empty home folder`, function () {
    let model, clone, home, settings, copy;
    const start = async () => {
      const asUser = user === username ? [] : ['setpriv', `--reuid=${user}`, '--regid=nogroup', '--clear-groups'];
      copy = await new LaunchedCopy(settings, [...asUser, 'npm', 'start'], clone).ready(this.timeout());
    };

    before(async () => {
      model = await ScriptedModel.start();
      clone = await sourceRepository();
      home = join(dirname(clone), 'home');
      mkdirSync(home);
      await runToEnd('chown', ['-R', user, dirname(clone)]);
      const own = { HOME: home, USER: user, LOGNAME: user, XDG_CACHE_HOME: undefined };
      settings = await copySettings({ ...model.env, ...own, NYX_DATA_DIR: join(clone, '.nythronix') });
    });
    after(() => Promise.all([copy?.stop(), model.stop()]));

    it('sets everything up, and shows its progress', async () => {
      await start();

      expect(copy.output).to.contain('Installing packages').and.contain('Building the cabinet');
      expect(copy.output).to.contain(`run as the user ${user}`);
    });

    it('does the main job', () => doMainJob(copy.owner(), model, 'local', home));

    it('leaves no process behind on Ctrl-C', async () => {
      expect(await copy.interrupt()).to.eql([]);
    });

    it('sets nothing up again on a second start', async () => {
      await start();

      expect(copy.output).to.not.match(/Installing|Generating|Building|Getting|Creating/);
    });
  });
}

describeInstall('a git URL', async () => `git+file://${await sourceRepository()}`);
