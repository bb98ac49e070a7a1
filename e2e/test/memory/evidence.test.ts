import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { callTool, type RecordedRequest, runCommand, type Turn } from '@nythronix/e2e/scriptedModel';
import { TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ChannelServiceDefinition, PostmortemServiceDefinition, ThreadServiceDefinition } from '@nythronix/proto/chat';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import { expect } from 'chai';
import { channelWith, echo, pathFor } from '../worker/support.ts';

const idIn = ({ last }: RecordedRequest) => /Id: (\S+)/.exec(last)![1]!;

describe('the record of an incident', () => {
  let mesh: TestMesh;
  let team: TestOrganization;
  let channel: TestChannel;
  let opsId: string;
  let threadId: string;
  let readId: string;
  const log = pathFor('all quiet\nFATAL zebrafish ran out of inodes\nbye\n', 'app.log');
  const doomed = pathFor('', 'aardvark.tmp');
  const channels = () => team.owner.client(ChannelServiceDefinition);
  const postmortems = () => team.owner.client(PostmortemServiceDefinition);

  async function startThread(where: TestChannel, text: string) {
    const request = { requestId: randomUUID(), channel: where.id, text, newThread: true };
    return (await channels().sendMessage(request)).message!;
  }

  before(async () => {
    mesh = await startMesh({ without: ['supervisor'] });
    team = await mesh.newOrganization();
    const [ops] = await Promise.all([
      team.addWorker(),
      team.addWorker({ name: 'narrow', memoryScope: 'channel' }),
      team.addWorker({ name: 'dba', settings: { machineSelector: 'role=db' } }),
      team.addMachine({ name: 'web-1', labels: { role: 'web' } }),
    ]);
    opsId = ops.id;
    channel = await channelWith(team, 'ops', 'narrow', 'dba');
    team.model.script(
      runCommand('web-1', `cat ${log}`),
      (request) => callTool('remember', { note: `Inodes run out on web-1 [[${(readId = idIn(request))}:2]]` }),
      runCommand('web-1', `rm ${doomed}`),
      () =>
        `No inodes [[${readId}:ran OUT of]], [[${randomUUID()}:1]]not [[${readId}:never printed]][[${readId}:9]]that.`,
    );
    const message = await startThread(channel, 'Uploads fail on the storefront');
    threadId = message.threadId;
    const card = await channel.nextCard();
    const { workers } = (await channels().listChannels({})).channels.find(({ id }) => id === channel.id)!;
    expect(workers.map(({ waitingApproval }) => waitingApproval)).to.eql([true, false, false]);
    await channel.approve(card);
    await channel.ending(message.taskId);
  });
  beforeEach(() => team.model.reset());

  it('keeps the citations that hold, in an answer and in a note', async () => {
    const answer = (await channel.messages()).find(({ text }) => text.startsWith('No inodes'))!;
    const { notes } = await team.owner.client(MemoryServiceDefinition).listNotes({ workerId: opsId });
    expect([answer.text, notes[0]!.text]).to.eql(['No inodes [1],notthat.', 'Inodes run out on web-1 [1]']);
    for (const { citations } of [answer, notes[0]!]) {
      expect(citations).to.have.length(1);
      expect(citations[0]).to.include({ executionId: readId, line: 2, quote: 'FATAL zebrafish ran out of inodes' });
    }
  });

  it('is searched by output, with one hit for a card and all that it ran', async () => {
    const search = async (query: string) => (await channels().searchMessages({ query })).messages;
    expect((await search('zebrafish')).map(({ execution }) => execution?.id)).to.eql([readId]);
    expect(await search('aardvark')).to.have.length(1);
  });

  /** A new thread like the first, in which the worker tries every road to it. */
  async function lookBack(where: TestChannel, worker: string) {
    const turns: Turn[] = [
      callTool('recall', { query: 'zebrafish aardvark' }),
      callTool('read_output', { id: readId }),
    ];
    team.model.script(...turns, `See [[${readId}:2]]`);
    const { messages } = await where.ending(
      (await startThread(where, `@${worker} uploads fail on the storefront`)).taskId,
    );
    const { messages: prompt, toolResults } = team.model.requests.at(-1)!;
    return {
      shown: [prompt[0]!.content, ...toolResults].map(String),
      citations: messages.flatMap(({ citations }) => citations),
    };
  }

  it('reaches a later task in another channel of the same worker', async () => {
    const { shown, citations } = await lookBack(await channelWith(team, 'ops'), 'ops');
    expect(shown[0])
      .to.include('A similar past thread')
      .and.to.include('aardvark')
      .and.to.include(`[1]=[[${readId}:2]]`);
    expect(shown[1]).to.include('FATAL zebrafish');
    expect(shown[2]).to.include('2: FATAL zebrafish');
    expect(citations).to.have.length(1);
  });

  it('stays out of a prompt beyond memory_scope, membership or the selector', async () => {
    await team.addWorker({ name: 'stranger' });
    for (const [worker, where] of [
      ['narrow', await channelWith(team, 'narrow')],
      ['stranger', await channelWith(team, 'stranger')],
      ['dba', channel],
    ] as const) {
      const { shown, citations } = await lookBack(where, worker);
      expect(shown.join('\n'), worker).not.to.match(/zebrafish|aardvark|inodes/);
      expect(citations, worker).to.eql([]);
      expect(shown[0]!.includes('A change outside your machines'), worker).to.equal(worker === 'dba');
    }
  });

  it('makes a postmortem with a draft, and leaves the thread resolved', async () => {
    const threads = team.owner.client(ThreadServiceDefinition);
    await threads.controlThread({ threadId, control: 'THREAD_CONTROL_RESOLVE' });
    team.model.script(`# Cause\nInodes [[${readId}:2]] <img src=x>`);
    await postmortems().draftPostmortem({ requestId: randomUUID(), threadId });
    const { postmortem, markdown } = await eventually(async () => {
      const answer = await postmortems().getPostmortem({ threadId });
      return answer.postmortem!.draftState === 'DRAFT_STATE_WRITTEN' && answer;
    });

    expect(team.model.requests[0]!.raw).to.include(readId);
    expect(postmortem!.thread).to.include({ state: 'THREAD_STATE_RESOLVED', conclusion: 'No inodes [1],notthat.' });
    expect(
      postmortem!.changes.map(({ change, approverNames }) => [change!.command, change!.verdict, approverNames]),
    ).to.eql([[`rm ${doomed}`, 'VERDICT_SUCCEEDED', [team.owner.principal.name]]]);
    expect(postmortem!.events.map(({ phrase }) => phrase!.key.split('.').at(-1))).to.eql([
      'said',
      'read',
      'asked',
      'approved',
      'changed',
      'said',
      'resolved',
    ]);
    expect(markdown).to.include('ops asked for approval of: rm');
    expect(markdown).to.include('A draft by the worker ops').and.to.include('> # Cause\n> Inodes [1] &lt;img');
  });

  it('makes a postmortem with no worker, less the draft', async () => {
    const thread = await startThread(await channelWith(team), 'Nobody *here*');
    await postmortems().draftPostmortem({ requestId: randomUUID(), threadId: thread.threadId });
    const { markdown } = await postmortems().getPostmortem({ threadId: thread.threadId });
    expect(markdown).to.include('# Postmortem: Nobody \\*here\\*').and.to.include('There is no draft');
  });

  it('is found by other forms of a word, and inside Chinese text', async () => {
    const where = await channelWith(team);
    const texts = ['Упал узел', '数据库连接池已满nginx', 'Нет настроек', 'Много писем'];
    for (const text of texts) await where.send(text);
    for (const [query, index] of [
      ['узлы', 0],
      ['连接池', 1],
      ['池', 1],
      ['nginx', 1],
      ['настройка', 2],
      ['письма', 3],
    ] as const) {
      const { messages } = await channels().searchMessages({ query, channelIds: [where.id] });
      expect(
        messages.map(({ text }) => text),
        query,
      ).to.eql([texts[index]]);
    }
  });

  it('gives no output past its retention time, and forgets a masked word', async () => {
    await mesh.sql('UPDATE exec_executions SET stdout = NULL, stderr = NULL, output_time = NULL WHERE id = ?', [
      readId,
    ]);
    team.model.script(callTool('recall', { query: 'zebrafish' }), echo);
    expect((await channel.ask('Again?')).answer)
      .to.include('retention')
      .and.not.to.include('zebrafish');

    await team.owner.client(MemoryServiceDefinition).maskSecret({ text: 'zebrafish' });
    expect((await channels().searchMessages({ query: 'zebrafish' })).messages).to.eql([]);
    expect((await channels().searchMessages({ query: 'aardvark' })).messages).to.have.length(1);
    expect(await mesh.sql("SELECT 1 FROM chat_search_terms WHERE term LIKE 'zebraf%'")).to.eql([]);
  });
});
