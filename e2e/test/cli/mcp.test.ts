import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { sharedMesh } from '../../src/mesh.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

describe('nyx mcp', () => {
  const assistant = new Client({ name: 'assistant', version: '1' });
  const folder = temporaryFolder();
  let owner, cards;
  const call = async (name, input) => {
    const { content, isError } = await assistant.callTool({ name, arguments: input });
    return `${isError ? 'error ' : ''}${content[0].text}`;
  };
  const run = (command) => call('run_command', { machine: 'web-1', command, reason: 'A test.' });
  const waiting = async () => (await cards.listApprovals({ state: 'APPROVAL_STATE_PENDING' })).approvals;

  before(async () => {
    const mesh = await sharedMesh();
    const organization = await mesh.newOrganization();
    owner = organization.owner;
    cards = owner.client(ApprovalServiceDefinition);
    await organization.addMachine({ name: 'web-1' });
    const { token } = (await owner.nyx(['--json', 'key', 'create', 'assistant', '--scopes', 'read,exec'])).json;
    const args = [join(CHECKOUT, 'bin/nyx.mjs'), 'mcp', '--wait', '1'];
    const env = { NYX_SERVER: mesh.server, NYX_TOKEN: token };
    await assistant.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  });
  after(() => assistant.close());

  it('lists machines, and runs a read at once', async () => {
    expect((await assistant.listTools()).tools.map(({ name }) => name)).to.deep.equal(['list_machines', 'run_command']);
    expect(JSON.parse(await call('list_machines', {}))).to.include({ name: 'web-1', online: true });
    expect(await run('uname')).to.match(/^exit 0 .*\nLinux/);
  });

  it('posts one card however often a change is asked for, and runs it once when approved', async () => {
    const change = `echo x >> ${folder}/n`;
    for (const answer of await Promise.all([run(change), run(change)])) expect(answer).to.include('Nothing has run');
    const [card, ...others] = await waiting();
    expect(others).to.deep.equal([]);
    await cards.decideApproval({ approvalId: card.id, approve: true });
    expect(await run(change)).to.match(/^exit 0/);
    expect(readFileSync(join(folder, 'n'), 'utf8')).to.equal('x\n');
  });

  it('passes on a rejection with its comment', async () => {
    await run(`touch ${folder}/no`);
    await cards.decideApproval({ approvalId: (await waiting())[0].id, comment: 'Not today.' });
    expect(await run(`touch ${folder}/no`)).to.match(/^error approval.rejected: .*Not today/);
    expect(existsSync(join(folder, 'no'))).to.equal(false);
  });

  it("refuses a person's credential, which could approve", async () => {
    expect((await owner.nyx(['--json', 'mcp'])).json.error.code).to.equal('cli.needs_api_key');
  });
});
