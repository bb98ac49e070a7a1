import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, card, goTo, openPage, row, say, sees, signIn, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, runCommand } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';

describe('the main job, in the cabinet', () => {
  let organization, page, folder;

  before(async () => {
    const mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    folder = temporaryFolder();
    page = await openPage(mesh.url);
    await signIn(page, organization.owner);
  });

  it('guides a newcomer to a model, a machine and a first question', async () => {
    const guide = page.getByRole('region', { name: 'Three steps to a first answer' });
    await sees(guide, 'Paste one line on a Linux machine');
    await Promise.all([organization.addMachine({ name: 'local' }), organization.addWorker()]);
    await sees(guide, 'ops thinks with scripted. A trial tool call worked.');
    await sees(guide, 'Online: local.');

    organization.model.script('Nearly full.');
    await button(guide, 'How full are the disks?').click();

    await sees(timeline(page), 'Nearly full.');
    await guide.waitFor({ state: 'detached' });
  });

  it('traces a read, shows a card for a change, and runs it once when approved', async () => {
    const dump = join(folder, 'old.dump');
    writeFileSync(dump, 'old');
    organization.model.script(
      runCommand('local', 'df -h', 'See which disk is full.'),
      runCommand('local', `rm ${dump}`, 'The dump is a year old.'),
      'I removed **the old dump**.',
    );
    await say(page, 'Why is the disk full?');

    await page.getByRole('button', { name: /local df -h exit \d+ [\d.]+/ }).click();
    await sees(timeline(page), 'Mounted on');
    const removal = card(page, `rm ${dump}`);
    for (const text of [
      'approval needed',
      'Command that will run',
      'The dump is a year old.',
      'will run on',
      'local',
    ]) {
      await sees(removal, text);
    }
    await eventually(async () => expect(await page.title()).to.equal('(1) #general · Nythronix'));
    expect(existsSync(dump)).to.equal(true);

    await button(removal, 'Approve').click();

    await sees(removal, 'Approved by');
    await sees(removal, 'exit 0');
    await timeline(page).locator('strong', { hasText: 'the old dump' }).waitFor();
    await sees(timeline(page), 'Task done · changes: 1');
    expect(existsSync(dump)).to.equal(false);
  });

  it('runs nothing after a rejection, and says so whatever the model claims', async () => {
    const file = join(folder, 'rejected');
    organization.model.script(runCommand('local', `touch ${file}`), 'I have made the file.');
    await say(page, 'Make a file.');
    const creation = card(page, `touch ${file}`);
    await button(creation, 'Add a comment').click();
    await creation.getByRole('textbox').fill('Not during the freeze');

    await button(creation, 'Reject').click();

    await sees(creation, 'Nothing ran.');
    await sees(timeline(page), /I have made the file\..*no changes were made/s);
    expect(organization.model.requests.at(-1).last).to.include('Not during the freeze');
    expect(existsSync(file)).to.equal(false);
  });

  it("shows an edit's diff above its command", async () => {
    const path = join(folder, 'app.conf');
    writeFileSync(path, 'port 80\nworkers 2\n');
    const edit = { machine: 'local', path, old_text: 'workers 2', new_text: 'workers 8', reason: 'More load.' };
    organization.model.script(callTool('edit_file', edit), 'There are eight now.');
    await say(page, 'Raise the workers.');

    const marked = card(page, path).locator('pre [data-tone=bad], pre [data-tone=good]');
    await marked.first().waitFor();
    expect(await marked.allTextContents()).to.deep.equal(['-workers 2', '+workers 8']);
    await button(card(page, path), 'Approve').click();

    await sees(timeline(page), 'There are eight now.');
    expect(readFileSync(path, 'utf8')).to.equal('port 80\nworkers 8\n');
  });

  it('shows an answer while it is being written, and then once', async () => {
    let finish;
    const text = 'The first half of a long answer is here.\nIt has a second line too.\n';
    organization.model.script({ text, finishAfter: new Promise((resolve) => (finish = resolve)) });
    await say(page, 'Think aloud.');

    await sees(timeline(page).locator('[aria-busy]'), 'The first half');
    await sees(page, 'worker is working…');
    finish();

    await sees(page, 'worker online');
    await eventually(async () => expect(await timeline(page).locator('[aria-busy]').innerText()).to.equal(''));
    expect(await page.getByText('The first half').count()).to.equal(1);
  });

  it('has the decision and the execution in the audit log, with a way back to the channel', async () => {
    await goTo(page, 'Audit');
    await sees(page, 'The chain is whole.');
    await row(page, `rm ${folder}`).getByText('chat.approval.decided').waitFor();

    await button(row(page, `rm ${folder}`), 'agent.cmd_exec').click();
    // On a slow computer, the channel's rows are measured well after it has scrolled.
    const browser = await page.context().newCDPSession(page);
    await browser.send('Emulation.setCPUThrottlingRate', { rate: 6 });
    await page.getByRole('link', { name: 'Open in the channel' }).click();

    await sees(page, 'To the latest');
    await sees(page.locator('[data-marked]'), `rm ${folder}`);
  });
});
