import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, type ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { cardCountOf, type TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { Secrets } from '../../../worker/src/secrets.ts';
import { SkillServer } from '../../../worker/src/skills/skillServer.ts';
import { modelNameOf } from '../../../worker/src/skills/skillTool.ts';
import { channelWith, echo, pathFor, read } from './support.ts';

const SERVER = fileURLToPath(new URL('mcpServer.mjs', import.meta.url));
const TOKEN = 'ticket-desk-credential';
const READS = ['tickets.get', 'note', 'environment', 'fail', 'picture', 'hang', 'crash'];

describe('a worker with skills', () => {
  let mesh: TestMesh;
  let organization: TestOrganization;
  let model: ScriptedModel;
  let channel: TestChannel;
  let origin: string;

  const call = (server: string, tool: string, input = {}) => callTool(modelNameOf(server, tool), input);
  async function resultOf(...target: Parameters<typeof call>) {
    model.script(call(...target), echo);
    return (await channel.ask('Use it.')).answer;
  }

  before(async () => {
    const port = await freePort();
    origin = `http://127.0.0.1:${port}`;
    const httpServer = spawn(process.execPath, [SERVER, String(port)], { env: { TOKEN }, stdio: 'inherit' });
    atEndOfFile(() => httpServer.kill());
    await eventually(() => fetch(`${origin}/forget`));

    mesh = await sharedMesh();
    organization = await mesh.newOrganization();
    model = organization.model;
    const remote = { headers: { Authorization: `Bearer ${TOKEN}` }, read_tools: READS };
    const servers = {
      local: { command: process.execPath, args: [SERVER, 'stdio'], env: { DESK_TOKEN: TOKEN }, read_tools: READS },
      remote: { ...remote, url: `${origin}/sessions` },
      sessionless: { ...remote, url: `${origin}/sessionless`, timeout_secs: 2 },
      mute: { command: process.execPath, args: [SERVER, 'mute'], timeout_secs: 1 },
      missing: { command: '/nonexistent/server' },
      locked: { url: `${origin}/sessions` },
    };
    organization.setSkills({ ...servers, unchosen: servers.local });
    const preset = {
      name: 'desk',
      instructions: 'Quote ticket numbers.',
      mcpServers: [...Object.keys(servers), 'unset'],
    };
    const saved = await organization.owner
      .client(WorkerServiceDefinition)
      .savePreset({ requestId: randomUUID(), preset });
    await organization.addWorker({ settings: { presetId: saved.preset!.id } });

    // On a slow machine a sound server can miss the first tasks.
    channel = await channelWith(organization, 'ops');
    await eventually(async () => {
      await channel.ask('Ready?');
      return model.requests.at(-1)!.toolNames.filter((name) => name.endsWith('__append')).length === 3;
    });
  });
  beforeEach(async () => {
    model.reset();
    channel = await channelWith(organization, 'ops');
  });

  it('works without the servers that are mute, missing, locked or unset, and says so once', async () => {
    const first = await channel.ask('Hello.');
    const second = await channel.ask('Hello again.');

    const news = first.messages.find(({ text }) => text.includes('without the MCP server'))!.text.split('\n');
    expect(news.map((line) => /"(\w+)"/.exec(line)![1])).to.deep.equal(['mute', 'missing', 'locked', 'unset']);
    expect(news.join())
      .to.include('not answered')
      .and.include('ENOENT')
      .and.include('403')
      .and.include('NYX_SKILLS_FILE');
    expect(second.messages.map(({ text }) => text).join()).not.to.include('MCP server');
    const [{ messages, toolNames }] = model.requests;
    expect(messages[0].content).to.include('Quote ticket numbers.');
    expect(toolNames.filter((name) => name.startsWith('unchosen') || !/^[\w-]{1,64}$/.test(name))).to.be.empty;
  });

  for (const server of ['local', 'remote', 'sessionless']) {
    it(`calls a listed read of the ${server} server unasked, with a trace and an audit event`, async () => {
      expect(await resultOf(server, 'tickets.get', { id: 7 })).to.include('Ticket 7 is open.');

      const messages = await channel.messages();
      const { execution } = messages.findLast((message) => message.execution)!;
      expect(execution?.skillCall).to.deep.equal({ server, tool: 'tickets.get', argumentsJson: '{"id":7}' });
      expect(cardCountOf(messages)).to.equal(0);
      await eventually(async () => {
        const { events } = await organization.owner.client(AuditServiceDefinition).listEvents({});
        return events.some(
          (event) => event.channelId === channel.id && JSON.stringify(event.details).includes('tickets.get'),
        );
      });
    });
  }

  it('needs a card for any other tool, even one that calls itself read-only', async () => {
    const path = pathFor('');
    const append = call('local', 'append', { path, approval_reason: 'To log it.' });
    model.script(append, append, echo);
    const taskId = await channel.send('Log it.');

    await channel.reject(await channel.nextCard());
    const card = await channel.nextCard();
    expect(card.reason).to.equal('To log it.');
    expect(card.skillCall?.argumentsJson).to.equal(JSON.stringify({ path }));
    expect(read(path)).to.equal('');
    await channel.approve(card);

    expect((await channel.ending(taskId)).answer).to.include('Appended.');
    expect(read(path)).to.equal('x\n');
  });

  it('makes an approved call once, though the server forgot its session while the card waited', async () => {
    const path = pathFor('');
    model.script(call('remote', 'append', { path }), echo);
    const taskId = await channel.send('Log it.');
    const card = await channel.nextCard();
    await fetch(`${origin}/forget`);
    await channel.approve(card);

    expect((await channel.ending(taskId)).answer).to.include('Appended.');
    expect(read(path)).to.equal('x\n');
  });

  it("gives a server none of its own keys, and shows the server's credential to nobody", async () => {
    const answer = await resultOf('local', 'environment');
    expect(answer)
      .to.include('DESK_TOKEN')
      .and.not.match(/LITELLM|NYX_/);
    expect(JSON.stringify([model.requests, await channel.messages()]) + mesh.logs()).not.to.include(TOKEN);
  });

  it('redacts the secrets in a result', async () => {
    expect(await resultOf('remote', 'note'))
      .to.include('postgres://app:[REDACTED')
      .and.not.include('s3cr3t');
  });

  it('reports a failed tool, wrong arguments and a picture', async () => {
    expect(await resultOf('local', 'fail'))
      .to.include('Exit code 1.')
      .and.include('No such queue.');
    expect(await resultOf('local', 'tickets.get', { id: 'seven' })).to.include('expected number');
    expect(await resultOf('local', 'picture')).to.include('[image content, not shown]');
  });

  for (const [server, tool] of [
    ['local', 'crash'],
    ['sessionless', 'hang'],
  ]) {
    it(`outlives a server's ${tool}, and connects to it again`, async () => {
      expect(await resultOf(server, tool)).to.include('may or may not have had its effect');
      await eventually(async () => expect(await resultOf(server, 'tickets.get', { id: 8 })).to.include('Ticket 8'));
    });
  }

  it('lets a call finish though another, on the same connection, has timed out', async () => {
    const entry = { url: `${origin}/sessions`, headers: { Authorization: `Bearer ${TOKEN}` } };
    const server = new SkillServer('remote', entry, new Secrets([]));
    atEndOfFile(() => server.close());
    const { signal } = new AbortController();
    const path = pathFor();
    await server.call('note', {}, signal);
    const patient = server.call('await_file', { path }, signal);
    await server.call('note', {}, signal);
    server['settings']!.timeout_secs = 0.01;

    expect(await server.call('hang', {}, signal)).to.include({ isError: true });
    writeFileSync(path, '');
    expect((await patient).content).to.deep.equal([{ type: 'text', text: 'It is there.' }]);
  });

  it('after a restart follows its cards and repeats no approved call, whether the server is up or down', async () => {
    async function begin(server: string, tool: string) {
      const [path, own] = [pathFor(''), await channelWith(organization, 'ops')];
      model.script(call(server, tool, { path }));
      const taskId = await own.send('Log it.');
      return { path, own, card: await own.nextCard(), answer: async () => (await own.ending(taskId)).answer };
    }
    model.otherwise = echo;
    const underWay = [await begin('local', 'append_slowly'), await begin('remote', 'append_slowly')];
    const waiting = await begin('remote', 'append');
    for (const { own, card } of underWay) await own.approve(card);
    await eventually(() => underWay.every(({ path }) => read(path) !== ''));
    await fetch(`${origin}/down`);
    await channel.control('CONTROL_RESTART');

    for (const { answer, path } of underWay) {
      expect(await answer()).to.include('may or may not have had its effect');
      expect(read(path)).to.equal('x\n');
    }
    await waiting.own.reject(waiting.card);
    expect(await waiting.answer()).to.include('A person rejected this');
  });
});
