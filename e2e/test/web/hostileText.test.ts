import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, card, goTo, openCabinet, pick, say, sees, timeline } from '@nythronix/e2e/browser';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { ApiKeyServiceDefinition } from '@nythronix/proto/identity';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

const MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';

describe('hostile text in the cabinet', () => {
  let mesh, organization, page, folder;

  async function downloaded(action) {
    const [download] = await Promise.all([page.waitForEvent('download'), action()]);
    return readFileSync(await download.path(), 'utf8');
  }

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    folder = temporaryFolder();
    [page] = await Promise.all([
      openCabinet(mesh, organization.owner),
      organization.addMachine({ name: 'local' }),
      organization.addWorker(),
    ]);
  });

  afterEach(async () => {
    expect(await page.evaluate('window.ran')).to.equal(undefined);
    expect(await page.locator('main :is(img, script, iframe, a[href^="javascript"])').count()).to.equal(0);
  });

  it("keeps a person's and a model's markup as text, and fetches no image", async () => {
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    organization.model.script(`Model: ${MARKUP}\n\n![chart](${mesh.url}/leak.png) [press](javascript:window.ran=1)`);

    await say(page, `Person: ${MARKUP}`);

    await sees(timeline(page), `Person: ${MARKUP}`);
    await sees(timeline(page), `Model: ${MARKUP}`);
    await page.getByRole('link', { name: 'chart' }).waitFor();
    await page.getByText('press', { exact: false }).last().click();
    expect(requested.filter((url) => url.includes('leak.png'))).to.deep.equal([]);
  });

  it('survives Markdown nested thousands deep', async () => {
    organization.model.script(`${'> '.repeat(5000)}deep down`);
    await say(page, 'Go deep.');
    await sees(timeline(page), 'deep down');
  });

  it("draws output's colours and nothing else of it, and downloads it whole", async () => {
    const output = `\u001b[31mred\u001b[0m \u001b[8mconcealed\u001b[0m ${MARKUP}\n`;
    writeFileSync(join(folder, 'log'), output);

    await say(page, `/run cat ${folder}/log`);

    const terminal = timeline(page).locator('pre', { hasText: 'concealed' });
    expect((await terminal.innerText()).trim()).to.equal(`red concealed ${MARKUP}`);
    expect(await terminal.getByText('red', { exact: true }).getAttribute('style')).to.include('color');
    expect(await downloaded(() => button(page, 'Download the output').click())).to.equal(output);
  });

  it('shows invisible and reordering characters on a card as escapes', async () => {
    await say(page, `/run touch '${folder}/a\u200Bb\u202Ec'`);
    await sees(card(page, 'touch'), `${folder}/a\\u{200B}b\\u{202E}c`);
    await sees(card(page, 'touch'), 'invisible or look-alike characters');
  });

  it("leaves the dashes, quotes and short words of a card's reason as they are", async () => {
    const reason = 'Диск у web-1 полон — it’s “safe”';
    organization.model.script(runCommand('local', `mkdir ${folder}/prose`, `${reason}\u202E`));

    await say(page, 'Make room.');

    await sees(card(page, 'mkdir'), `${reason}\\u{202E}`);
  });

  it('exports the audit log with no formula in the CSV, and as JSON Lines that verify offline', async () => {
    const name = '=1+1 <b>key</b>';
    const keys = organization.owner.client(ApiKeyServiceDefinition);
    const { token } = await keys.createApiKey({ requestId: randomUUID(), name, scopes: ['manage'] });
    await mesh
      .connect(token)
      .client(ChannelServiceDefinition)
      .createChannel({ requestId: randomUUID(), name: 'by-key' });
    await goTo(page, 'Audit');
    await page.getByRole('cell').getByText(name, { exact: true }).waitFor();

    const csv = await downloaded(() => pick(button(page, 'Export'), 'CSV'));
    const lines = await downloaded(() => pick(button(page, 'Export'), 'JSON Lines'));

    expect(csv)
      .to.include(`"'${name}"`)
      .and.not.match(/(^|,)"?=/m);
    writeFileSync(join(folder, 'audit.jsonl'), lines);
    expect(
      (await organization.owner.nyx(['audit', 'verify', '--file', join(folder, 'audit.jsonl')])).stdout,
    ).to.include('is whole');
  });

  it('is served with a policy that allows no inline script, other origin or frame', async () => {
    const policy = (await fetch(mesh.url)).headers.get('content-security-policy');
    expect(policy).to.include("default-src 'self'").and.include("frame-ancestors 'none'");
    expect(policy).to.match(/script-src 'self'( 'sha256-[^']+')*;/);
  });
});
