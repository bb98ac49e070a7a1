import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { callTool, runCommand, type RecordedRequest, type Turn } from '@nythronix/e2e/scriptedModel';
import { seedMemory, seedMessages } from '@nythronix/e2e/seedHistory';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import { expect } from 'chai';
import { post } from './support.ts';

describe('what a real worker shows the model of its memory', () => {
  let mesh: TestMesh;

  before(async () => {
    mesh = await startMesh({
      env: { NYX_ROLLUP_AFTER_RECORDS: '1', NYX_ROLLUP_RETRY_SECS: '1' },
    });
  });

  /** Runs one task to its end, and returns the requests that it made. */
  async function ask(team: TestOrganization, channel: { id: string }, text: string, ...turns: Turn[]) {
    const before = team.model.requests.length;
    team.model.script(...turns, 'Done.');
    const { taskId } = await post(team, channel, text);
    await eventually(async () => {
      const { messages } = await team.owner.client(ChannelServiceDefinition).listMessages({ channel: channel.id });
      expect(messages.find(({ task }) => task?.id === taskId)?.task?.state).to.equal('TASK_STATE_DONE');
    });
    return team.model.requests.slice(before);
  }

  /** Plants a marker in `general` by each road, and then works in a second channel. */
  async function plantMarkersAndMoveOn(memoryScope: 'worker' | 'channel') {
    const team = await mesh.newOrganization();
    const worker = await team.addWorker({ memoryScope });
    const second = await team.addChannel();
    await team.owner.client(ChannelServiceDefinition).addWorker({ channel: second.id, worker: worker.id });
    // Like a real model, it carries whatever it was shown into the summary.
    team.model.summarize = ({ last }) => `Folded: ${[...new Set(last.match(/(first|second)[A-Z]\w+/g))].join(' ')}`;
    const summariesHold = (...markers: string[]) =>
      eventually(async () => {
        const { summaries } = await team.owner.client(MemoryServiceDefinition).listSummaries({ workerId: worker.id });
        return markers.every((marker) => summaries.some(({ text }) => text.includes(marker)));
      });
    const recall = callTool('recall', { query: 'vault' });

    await ask(team, team.general, 'The vault is firstSaid', callTool('remember', { note: 'The vault is firstNoted' }));
    await summariesHold('firstSaid', 'firstNoted');
    const inSecond = await ask(team, second, 'Here it is secondSaid', callTool('remember', { note: 'secondNoted' }));
    await summariesHold('secondSaid', 'secondNoted');
    inSecond.push(...(await ask(team, second, 'Where is it?', recall)));
    const inFirst = await ask(team, team.general, 'Where is it?', recall);
    const rollupsOfSecond = team.model.summaryRequests.filter(({ raw }) => /second[A-Z]/.test(raw));
    return { inFirst, inSecond, rollupsOfSecond };
  }

  const allOf = (requests: RecordedRequest[]) => requests.map(({ raw }) => raw).join('\n');

  function expectMarkerByEveryRoad({ messages, toolResults }: RecordedRequest) {
    expect(messages[0]?.content, 'the notebook').to.match(/notebook.*\n"Folded: .*firstNoted/);
    expect(messages[0]?.content, 'the notes').to.include('"The vault is firstNoted"');
    expect(toolResults[0], 'recall')
      .to.include('firstNoted')
      .and.to.include('firstSaid')
      .and.to.include('source: message');
  }

  it('under the scope `channel`, never shows one channel in a request for another', async () => {
    const { inFirst, inSecond, rollupsOfSecond } = await plantMarkersAndMoveOn('channel');

    expect(inSecond).to.have.length(4);
    expect(allOf(rollupsOfSecond)).to.include('secondSaid').and.to.include('secondNoted');
    expect(allOf([...inSecond, ...rollupsOfSecond])).not.to.match(/first(Said|Noted)/);
    expect(allOf(inFirst)).not.to.match(/second(Said|Noted)/);
    expectMarkerByEveryRoad(inFirst.at(-1)!);
    expect(inFirst.at(-1)?.messages[0]?.content, "the channel's summary").to.include('"Folded: firstSaid');
  });

  it('under the scope `worker`, shows the same markers in the other channel', async () => {
    const { inSecond, rollupsOfSecond } = await plantMarkersAndMoveOn('worker');

    expectMarkerByEveryRoad(inSecond.at(-1)!);
    expect(allOf(rollupsOfSecond)).to.include('firstNoted');
  });

  it('stays within a small context on a long history, and recalls its first message', async () => {
    const contextTokens = 8192;
    const team = await mesh.newOrganization();
    const { sequence } = await post(team, team.general, 'Резервные копии лежат на хранилище nas-7');
    team.setProfile({ context_tokens: contextTokens });
    const worker = await team.addWorker();
    const past = { channel: team.general, worker };
    const lastSequence = await seedMessages(mesh, team, { ...past, count: 10_000 });
    await seedMemory(mesh, team, { ...past, count: 1000, lastSequence, summary: 'A long summary. '.repeat(2000) });
    await ask(team, team.general, `A pasted log: ${'x'.repeat(200_000)}`);
    const [, last] = await ask(team, team.general, 'Где бэкапы?', callTool('recall', { query: 'резервная копия' }));
    await eventually(() => team.model.summaryRequests.length > 0);

    // Three bytes a token is fewer than any tokenizer gets from such text, and a quarter is kept for the reply.
    for (const { raw } of team.model.requests) expect(Buffer.byteLength(raw)).to.be.below(contextTokens * 3 * 0.75);
    expect(last?.messages[0]?.content).to.include('A long summary.').and.to.include('A pasted log');
    expect(last?.messages[0]?.content).not.to.include('nas-7');
    expect(last?.toolResults[0]).to.include('nas-7').and.to.include(`at=${sequence}`);
    for (const { raw } of team.model.summaryRequests)
      expect(Buffer.byteLength(raw)).to.be.below(contextTokens * 3 * 0.75);
  });

  it('writes a summary on a later try after the model refused, and loses no note', async () => {
    const team = await mesh.newOrganization();
    const worker = await team.addWorker();
    team.model.summarize = { error: { status: 400, message: 'Not now.' } };
    await ask(team, team.general, 'Note it', callTool('remember', { note: 'The vault is in Oslo' }));
    await eventually(() => team.model.summaryRequests.some(({ raw }) => raw.includes('Oslo')));
    team.model.summarize = ({ last }) => (last.includes('Oslo') ? 'Oslo.' : 'Talk.');

    await eventually(async () => {
      const { summaries } = await team.owner.client(MemoryServiceDefinition).listSummaries({ workerId: worker.id });
      expect(summaries.map(({ text }) => text)).to.have.members(['Oslo.', 'Talk.']);
    });
  });

  it('asks for less after an overflow and after a cut, until the rollup fits', async () => {
    const team = await mesh.newOrganization();
    team.setProfile({ max_tokens: 400 });
    const worker = await team.addWorker();
    const wordsOf = ({ raw }: RecordedRequest) => Number(/at most (\d+) words/.exec(raw)![1]);
    const refusals = {
      100: { error: { status: 400, message: 'Too long.', code: 'context_length_exceeded' } },
      50: { text: 'It was', finishReason: 'length' },
    };
    team.model.summarize = (request) => refusals[wordsOf(request)] ?? 'It fits.';
    await ask(team, team.general, 'Hello');

    await eventually(async () => {
      const { summaries } = await team.owner.client(MemoryServiceDefinition).listSummaries({ workerId: worker.id });
      expect(summaries.map(({ text }) => text)).to.eql(['It fits.']);
    });
    expect(team.model.summaryRequests.slice(0, 3).map(wordsOf)).to.eql([100, 50, 25]);
  });

  it('no longer shows a masked secret, which is gone from every table, to the task that was using it', async () => {
    const secret = 'tulip-Nine-harbour';
    const team = await mesh.newOrganization();
    const [machine] = await Promise.all([team.addMachine(), team.addWorker()]);
    team.model.summarize = ({ last }) => last;
    team.model.script(
      callTool('remember', { note: `The word is ${secret}` }),
      runCommand(machine.name, `echo ${secret}`),
      runCommand(machine.name, `touch ${temporaryFolder()}/${secret}`),
      'Done.',
    );
    await post(team, team.general, `Try ${secret}`);
    const approvals = team.owner.client(ApprovalServiceDefinition);
    await eventually(async () => (await approvals.listApprovals({})).approvals.length > 0);
    const tablesHoldingIt = async () => {
      const columns = await mesh.sql<{ owner: string; name: string }>(
        `SELECT table_name AS owner, column_name AS name FROM information_schema.columns
         WHERE table_schema = DATABASE() AND data_type REGEXP 'char|text|blob'`,
      );
      const found = await mesh.sql<{ owner: string }>(
        columns.map(() => 'SELECT ? AS owner FROM ?? WHERE LOCATE(?, CAST(?? AS BINARY)) > 0').join(' UNION '),
        columns.flatMap(({ owner, name }) => [owner, owner, Buffer.from(secret), name]),
      );
      return found.map(({ owner }) => owner);
    };
    await eventually(async () => {
      const areas = (await tablesHoldingIt()).map((table) => table.split('_')[0]);
      expect(areas).to.include.members(['chat', 'memory', 'approval', 'exec', 'audit']);
    });

    await team.owner.client(MemoryServiceDefinition).maskSecret({ text: secret });

    const { raw } = await eventually(() => team.model.requests[3] ?? false);
    expect(raw).to.include('[masked]').and.not.to.include(secret);
    await eventually(async () => expect(await tablesHoldingIt()).to.eql([]));
    expect((await team.owner.client(AuditServiceDefinition).verifyChain({})).whole).to.equal(true);
  });
});
