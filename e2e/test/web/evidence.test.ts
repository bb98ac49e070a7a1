import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { button, card, openCabinet, PHONE, sees } from '@nythronix/e2e/browser';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/scriptedModel';
import { TestChannel } from '@nythronix/e2e/TestChannel';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { pathFor } from '../worker/support.ts';

describe('evidence in the cabinet', () => {
  it('shows a waiting worker, opens a citation at its line, and writes a postmortem', async () => {
    const mesh = await sharedMesh({ web: true });
    const team = await mesh.newOrganization();
    await Promise.all([team.addMachine({ name: 'web-1' }), team.addWorker()]);
    const channel = new TestChannel(team.owner, team.general);
    const log = pathFor(
      `${'INFO served\n'.repeat(500)}FATAL no inodes left\n${'INFO served\n'.repeat(500)}`,
      'app.log',
    );
    let id = '';
    team.model.script(
      runCommand('web-1', `cat ${log}`),
      ({ last }) => {
        id = /Id: (\S+)/.exec(last)![1]!;
        return runCommand('web-1', `touch ${log}.old`);
      },
      () => `The inodes ran out [[${id}:no inodes left]].`,
      () => `**Cause:** no inodes [[${id}:501]].\n\n**Follow-ups:** alert on inodes.`,
    );
    const request = { requestId: randomUUID(), channel: channel.id, text: 'Uploads fail', newThread: true };
    const { threadId } = (await team.owner.client(ChannelServiceDefinition).sendMessage(request)).message!;
    const path = `/?channel=${channel.id}&thread=${threadId}`;
    const page = await openCabinet(mesh, team.owner, { path });
    await sees(page, 'waiting for approval');
    await card(page, 'touch').waitFor();
    await channel.approve(await channel.nextCard());

    await page.getByRole('list', { name: 'Evidence' }).getByRole('button').click();
    const cited = page.getByRole('dialog').locator('[aria-current]');
    expect(await cited.textContent()).to.equal('501FATAL no inodes left');
    await page.keyboard.press('Escape');

    await button(page, 'Postmortem').click();
    await sees(page.getByRole('dialog'), /A draft by the worker ops/);
    const [saved] = await Promise.all([page.waitForEvent('download'), button(page, 'Download as Markdown').click()]);
    const { stdout } = await team.owner.nyx(['postmortem', threadId]);
    expect(stdout.trim()).to.equal(readFileSync(await saved.path(), 'utf8').trim());

    const phone = await openCabinet(mesh, await team.invite({ role: 'viewer' }), { ...PHONE, locale: 'ru', path });
    await button(phone, 'Разбор').click();
    await sees(phone.getByRole('dialog'), /Черновик воркера ops/);
  });
});
