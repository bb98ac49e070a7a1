import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, type ProviderName, type Turn } from '@nythronix/e2e/scriptedModel';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { channelWith, echo } from './support.ts';

const SERVER = fileURLToPath(new URL('largeMcpServer.mjs', import.meta.url));
const LIST = 'cloud__list_droplets';
const QUESTION = 'Which droplets carry the tag web?';

const listDroplets: Turn = ({ tools }) => {
  const [, filterKey] = Object.keys(tools.find(({ name }) => name === LIST)!.parameters!.properties);
  return callTool(LIST, { tags: ['web'], [filterKey]: 'all' });
};

async function workerWith(provider: ProviderName, count: number, descriptionBytes: number) {
  const organization = await (await sharedMesh()).newOrganization();
  const { model } = organization;
  model.provider = provider;
  organization.setProfile({ api: provider === 'openai' ? 'responses' : 'chat' });
  const args = [SERVER, String(count), String(descriptionBytes)];
  const cloud = { command: process.execPath, args, read_tools: ['list_droplets'] };
  organization.setSkills({ cloud, misspelt: { command: process.execPath, readTools: [] } });
  const preset = { name: 'cloud', mcpServers: ['cloud', 'misspelt'] };
  const saved = await organization.owner
    .client(WorkerServiceDefinition)
    .savePreset({ requestId: randomUUID(), preset });
  await organization.addWorker({ settings: { presetId: saved.preset!.id } });
  const channel = await channelWith(organization, 'ops');
  // On a slow machine a sound server can miss the first tasks.
  await eventually(async () => (await channel.ask('Ready?')) && model.requests.at(-1)!.raw.includes('cloud'));
  model.reset();
  return { model, channel };
}

describe('a worker with an awkward MCP server', () => {
  for (const [provider, count, descriptionBytes] of [
    ['anthropic', 90, 1900],
    ['openai', 123, 10],
  ] as const) {
    it(`keeps its question and its own tools beside ${count} more, and loads those that it finds`, async () => {
      const { model, channel } = await workerWith(provider, count, descriptionBytes);
      model.script(callTool('find_tools', { query: 'droplets tagged web' }), listDroplets, echo);

      const { answer } = await channel.ask(QUESTION);

      expect(answer).to.include('One droplet.\n{"name":"web-7","asked":{"tags":["web"],"$filter":"all"}}');
      expect(model.refusals).to.be.empty;
      expect(model.requests[0].toolNames).to.include('run_command').and.not.include(LIST);
      for (const { messages } of model.requests) expect(messages[1].content).to.include(QUESTION);
    });
  }

  it('repairs a schema, goes on without a tool that is refused all the same, and names a misspelt key', async () => {
    const { model, channel } = await workerWith('gemini', 2, 10);
    model.script(listDroplets, echo);
    expect((await channel.ask(QUESTION)).answer).to.include('web-7');

    for (const message of [`Invalid schema for function '${LIST}'.`, 'Request contains an invalid argument.']) {
      model.otherwise = ({ toolNames }) =>
        toolNames.includes(LIST) ? { error: { status: 400, message } } : toolNames.join();
      const { answer } = await channel.ask(QUESTION);
      expect(answer)
        .to.include('run_command')
        .and.include(message.includes(LIST) ? 'filler_1' : 'find_tools');
    }
    const said = (await channel.messages()).map(({ text }) => text);
    expect(said.filter((text) => /refused some of my MCP tools.*Invalid schema/.test(text))).to.have.length(1);
    expect(said.join()).to.include('"misspelt": its entry has an unknown key "readTools"');
  });
});
