import { startMesh } from '@nythronix/e2e/mesh';
import { type ProviderName, runCommand, ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { PROVIDERS } from '@nythronix/e2e/scriptedModelProviders';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { cardCountOf } from '@nythronix/e2e/TestChannel';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { expect } from 'chai';
import { runLongJob, SMALL_WINDOW } from './providerJob.ts';
import { channelWith, echo, pathFor, read } from './support.ts';

describe("the main job, under a provider's own rules,", () => {
  let organization: TestOrganization;

  before(async () => {
    organization = await (await startMesh({ without: ['supervisor'] })).newOrganization();
    await organization.addMachine({ name: 'web-1' });
  });

  async function workerOn(provider: ProviderName, name: string = provider) {
    const model = await ScriptedModel.start(provider);
    atEndOfFile(() => model.stop());
    const env = { ...model.env, NYX_LLM_OPTIONS: JSON.stringify(SMALL_WINDOW) };
    const worker = await organization.addWorker({ name, env });
    return { model, worker, channel: await channelWith(organization, name) };
  }

  for (const provider of Object.keys(PROVIDERS).filter((name) => name !== 'generic') as ProviderName[]) {
    it(`outlives a restart, a person speaking and a cut on ${provider}`, async () => {
      const { model, worker, channel } = await workerOn(provider);
      await runLongJob(model, channel, () => worker.kill!().then(() => worker.start!()));
      await worker.kill!();
    });
  }

  it('runs once a call that came three times, and goes on when its reasoning is refused', async () => {
    const { model, channel } = await workerOn('anthropic', 'repeater');
    const path = pathFor('');
    const call = { ...runCommand('web-1', `echo x >> ${path}`).calls![0], id: 'same' };
    const refusal = { error: { status: 400, message: 'Invalid `signature` in `thinking` block' } };
    model.script({ calls: [call, call, call] }, refusal, echo);

    const taskId = await channel.send('Add a line.');
    await channel.approve(await channel.nextCard());
    const { answer, messages } = await channel.ending(taskId);

    expect(answer).to.include('Exit code 0');
    expect([read(path), cardCountOf(messages)]).to.deep.equal(['x\n', 1]);
    expect(model.requests.map(({ reasoningCount }) => reasoningCount)).to.deep.equal([0, 1, 0]);
  });
});
