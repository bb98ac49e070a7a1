import { writeFileSync } from 'node:fs';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { callTool, type ProviderName, runCommand, ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { PROVIDERS } from '@nythronix/e2e/scriptedModelProviders';
import { cardCountOf, type TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { expect } from 'chai';
import { channelWith, echo, pathFor, read } from './support.ts';

describe('a worker whose call waits', () => {
  let organization: TestOrganization;

  before(async () => {
    organization = await (await startMesh({ without: ['supervisor'] })).newOrganization();
    await Promise.all([organization.addMachine({ name: 'web-1' }), organization.addWorker()]);
  });
  beforeEach(() => organization.model.reset());

  const says = (channel: TestChannel, words: string) =>
    eventually(async () => (await channel.messages()).some(({ text }) => text.includes(words)));

  async function withCard(model: ScriptedModel, worker = 'ops') {
    const [channel, path] = [await channelWith(organization, worker), pathFor('')];
    const change = runCommand('web-1', `echo x >> ${path}`);
    model.script(change);
    const taskId = await channel.send('Add a line.');
    return { channel, path, change, taskId, card: await channel.nextCard() };
  }

  for (const provider of Object.keys(PROVIDERS).filter((name) => name !== 'generic') as ProviderName[]) {
    it(`reads and answers, and then runs what is approved, on ${provider}`, async () => {
      const model = await ScriptedModel.start(provider);
      atEndOfFile(() => model.stop());
      const worker = await organization.addWorker({ name: provider, env: model.env });
      const { channel, path, taskId, card } = await withCard(model, provider);

      model.script(runCommand('web-1', 'echo fine'), 'It is fine.', echo);
      await channel.send('How is the disk?');
      await says(channel, 'It is fine.');
      if (provider === 'anthropic') await worker.kill().then(() => worker.start());
      await channel.approve(card);
      const { answer, messages } = await channel.ending(taskId);

      expect(answer).to.include('Approved.').and.to.include('Exit code 0');
      expect([read(path), cardCountOf(messages)]).to.eql(['x\n', 1]);
      expect(messages.filter(({ text }) => text === 'It is fine.')).to.have.length(1);
      // OpenAI's first refusal is how the worker learns to use Responses.
      expect(model.requests, 'none was refused').to.have.length(provider === 'openai' ? 5 : 4);
      if (provider === 'anthropic') expect(model.requests.at(-1)!.reasoningCount).to.equal(2);
      await worker.kill();
    });
  }

  it('withdraws its card when told to', async () => {
    const { channel, path, taskId } = await withCard(organization.model);
    organization.model.script(callTool('withdraw_card', { reason: 'Wrong machine.' }), echo);
    await channel.send('Not there!');

    expect((await channel.ending(taskId)).answer).to.include('ops took it back: Wrong machine.');
    expect(read(path)).to.equal('');
  });

  it('keeps its one card when the model asks again, or fails', async () => {
    const { channel, path, change, taskId, card } = await withCard(organization.model);
    organization.model.script(change, { error: { status: 401, message: 'Bad key' } }, 'Done.');
    await channel.send('Well?');
    await says(channel, 'still stands');
    await channel.approve(card);
    const { answer, messages } = await channel.ending(taskId);

    expect([answer, read(path), cardCountOf(messages)]).to.eql(['Done.', 'x\n', 1]);
  });

  it('answers while its long command runs', async () => {
    const [channel, gate] = [await channelWith(organization, 'ops'), pathFor()];
    const slow = runCommand('web-1', `until test -e ${gate}; do sleep 0.05; done; echo ended`);
    organization.model.script(slow, 'Still at it.', echo);
    const taskId = await channel.send('Wait for it.');
    await channel.approve(await channel.nextCard());
    await says(channel, 'Running');
    await channel.send('Done yet?');
    await says(channel, 'Still at it.');
    writeFileSync(gate, '');

    expect((await channel.ending(taskId)).answer).to.include('ended');
  });
});
