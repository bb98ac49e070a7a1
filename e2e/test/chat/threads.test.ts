import { randomUUID } from 'node:crypto';
import { servicePrincipal } from '@nythronix/kit/service/principal';
import {
  ChannelServiceDefinition,
  ChatInternalServiceDefinition,
  PostmortemServiceDefinition,
  IntegrationServiceDefinition,
  ThreadServiceDefinition,
} from '@nythronix/proto/chat';
import { expect } from 'chai';
import { eventually } from '../../src/eventually.ts';
import { ManualWorker } from '../../src/ManualWorker.ts';
import { startMesh } from '../../src/mesh.ts';
import { rejectionOf } from '../../src/rejectionOf.ts';

describe('threads', () => {
  let mesh, team, channels, threads, channel, worker;

  const send = async (text, fields = {}) =>
    (await channels.sendMessage({ requestId: randomUUID(), channel: channel.id, text, ...fields })).message;
  const start = async (text, fields) => (await send(text, { newThread: true, ...fields })).threadId;
  const read = async (threadId) => (await threads.getThread({ threadId })).thread;
  const control = async (threadId, name) =>
    (await threads.controlThread({ threadId, control: `THREAD_CONTROL_${name}` })).thread;
  const taskOf = async (threadId) => (await worker.leased()).find((task) => task.threadId === threadId);
  const log = async (filter) => (await channels.listMessages({ channel: channel.id, ...filter })).messages;
  const latest = async () => (await threads.listThreads({ channel: channel.name })).threads;

  function postCard({ id: taskId }) {
    const requester = { kind: 'ACTOR_KIND_WORKER', id: worker.id, name: worker.name };
    const card = { id: randomUUID(), revision: 1, state: 'APPROVAL_STATE_PENDING', command: 'touch a', requester };
    const chat = mesh.internal(ChatInternalServiceDefinition, servicePrincipal('svc-approval', team.id));
    return chat.postRecord({ approval: { ...card, channelId: channel.id, taskId } });
  }

  async function newHook() {
    const request = { requestId: randomUUID(), name: channel.name, channel: channel.id };
    const { alertHook, secret } = await team.owner.client(IntegrationServiceDefinition).createAlertHook(request);
    const headers = { authorization: `Bearer ${secret}` };
    return async (body) => (await fetch(alertHook.url, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  }

  before(async () => {
    mesh = await startMesh({ only: ['gateway', 'svc-chat'] });
    team = await mesh.newOrganization();
    channels = team.owner.client(ChannelServiceDefinition);
    threads = team.owner.client(ThreadServiceDefinition);
  });
  beforeEach(async () => {
    channel = await team.addChannel();
    worker = await ManualWorker.create(mesh, team, { channels: [channel] });
  });
  afterEach(() => worker.fallSilent());

  it('run beside the main line and each other, and keep their own messages', async () => {
    const source = await send('The site is slow.');
    const [disk, cause] = [await start('Disk?'), await start('Why?', { sourceSequence: source.sequence })];
    await send('Only /var.', { threadId: ` ${disk.toUpperCase()} ` });
    expect((await worker.leased()).map(({ threadId }) => threadId)).to.have.members(['', disk, cause]);

    expect(await worker.answer(await taskOf(disk), 'It is full.')).to.eql(['Disk?', 'Only /var.']);
    expect(await worker.answer(await taskOf(cause))).to.eql(['The site is slow.', 'Why?']);
    expect(await read(disk)).to.include({ state: 'THREAD_STATE_ANSWERED', conclusion: 'It is full.', unreadCount: 1 });
    expect((await read(cause)).title).to.equal('The site is slow.');
    expect((await log({ mainLine: true })).slice(1).map(({ text }) => text)).to.eql([source.text, 'Disk?', 'Why?']);
    expect(await log({ threadId: disk })).to.have.length(4);
    await threads.markThreadRead({ threadId: disk, sequence: 1000 });
    expect([(await read(disk)).unreadCount, (await read(cause)).unreadCount]).to.eql([0, 1]);
  });

  it('take eight places of a worker across its channels, say what they wait for, and let a critical alert pass', async () => {
    const other = await team.addChannel();
    await channels.addWorker({ channel: other.id, worker: worker.id });
    const places = [channel.id, other.id];
    await Promise.all(Array.from({ length: 8 }, (_, n) => start(`Job ${n}`, { channel: places[n % 2] })));
    const ninth = await start('One more');
    expect((await read(ninth)).waitReason).to.include('busy with 8 threads');

    const post = await newHook();
    for (let n = 0; n < 5; n++) await post({ name: `Down ${n}`, severity: 'Critical' });
    const [fifthCritical] = await latest();
    expect(fifthCritical.state).to.equal('THREAD_STATE_QUEUED');
    expect(await worker.leased()).to.have.length(12);
    await worker.answer((await worker.leased())[0]);
    expect([Boolean(await taskOf(fifthCritical.id)), await taskOf(ninth)]).to.eql([true, undefined]);
    for (const task of (await worker.leased()).slice(0, 5)) await worker.answer(task);
    expect(await taskOf(ninth)).to.not.equal(undefined);
  });

  it('give up their place while a card waits', async () => {
    for (let n = 0; n < 8; n++) await start(`Job ${n}`);
    const [ninth, tenth] = [await start('Ninth'), await start('Tenth')];
    expect(await taskOf(ninth)).to.equal(undefined);
    await postCard((await worker.leased())[0]);
    expect([Boolean(await taskOf(ninth)), await taskOf(tenth)]).to.eql([true, undefined]);
  });

  it('bring a message to the task whose card waits, though a postmortem is queued', async () => {
    const threadId = await start('Disk?');
    const task = await taskOf(threadId);
    await postCard(task);
    worker.fallSilent();
    await worker.tasks.heartbeat({ model: 'some-model' });
    await team.owner.client(PostmortemServiceDefinition).draftPostmortem({ requestId: randomUUID(), threadId });
    expect((await log({ threadId })).at(-1).notice.code).to.equal('postmortem.requested');
    await send('Do not run that!', { threadId });
    expect(await worker.answer(task)).to.eql(['Disk?', 'Do not run that!']);
  });

  it('show a worker that leaves as offline at once, and keep messages for its tasks whose cards wait', async () => {
    const threadId = await start('Disk?');
    await send('Load?');
    const tasks = [await taskOf(threadId), await taskOf('')];
    for (const task of tasks) await postCard(task);
    worker.fallSilent();
    await worker.tasks.heartbeat({ leaving: true });
    expect((await read(await start('Anyone?'))).waitReason).to.include('offline');

    for (const fields of [{ threadId }, {}]) await send('Wait!', fields);
    await worker.start();
    expect([await worker.answer(tasks[0]), await worker.answer(tasks[1])]).to.eql([
      ['Disk?', 'Wait!'],
      ['Load?', 'Wait!'],
    ]);
  });

  it("stop alone or with their channel, and wait through the channel's pause", async () => {
    const [first, second] = [await start('First'), await start('Second')];
    expect((await control(first, 'STOP')).state).to.equal('THREAD_STATE_STOPPED');
    expect((await worker.leased()).map(({ threadId }) => threadId)).to.eql([second]);

    await channels.controlChannel({ channel: channel.id, control: 'CONTROL_PAUSE' });
    for (const text of ['Go on', 'and hurry']) await send(text, { threadId: first });
    expect((await read(first)).waitReason).to.include('paused');
    await channels.controlChannel({ channel: channel.id, control: 'CONTROL_RESUME' });
    expect(await worker.answer(await taskOf(first))).to.eql(['Go on', 'and hurry']);
    await channels.controlChannel({ channel: channel.id, control: 'CONTROL_STOP' });
    expect(await worker.leased()).to.eql([]);
  });

  it('gather alerts that come together with their repeats and ends, and resolve once none fires', async () => {
    const post = await newHook();
    const alert = (host, fields) => ({ name: 'Down', host, startsAt: '2026-01-01T00:00:00Z', ...fields });
    await post([alert('web-1:9100'), alert('web-2')]);
    await post(alert('web-2'));
    const [{ id, ...thread }, ...others] = await latest();
    expect(others).to.eql([]);
    expect(thread).to.deep.include({ title: 'Down', machineNames: ['web-1', 'web-2'], firingCount: 2, repeatCount: 1 });
    await worker.answer(await taskOf(id));

    const later = { startsAt: '2026-01-02T00:00:00Z' };
    await post([alert('web-1:9100', { status: 'resolved' }), alert('web-2', later)]);
    await post(alert('web-2', { ...later, status: 'resolved' }));
    const [again] = await latest();
    expect([(await read(id)).state, again.state]).to.eql(['THREAD_STATE_RESOLVED', 'THREAD_STATE_WORKING']);
    const lastWord = new Map((await log()).filter((entry) => entry.alert).map(({ alert }) => [alert.id, alert]));
    expect([...lastWord.values()].map(({ resolveTime }) => Boolean(resolveTime))).to.eql([true, true, true]);

    await control(again.id, 'TAKE');
    await worker.answer(await taskOf(again.id));
    expect((await read(again.id)).state).to.equal('THREAD_STATE_ANSWERED');
  });

  it('are handed over with what changed since the last visit', async () => {
    const colleague = (await team.invite({ role: 'operator' })).client(ThreadServiceDefinition);
    const [before, since] = [await start('Before'), await start('Since')];
    await control(before, 'RESOLVE');
    const { readTime } = await colleague.getOverview({});
    await colleague.markOverviewSeen({ readTime });
    expect((await colleague.getOverview({})).resolved.map(({ id }) => id)).to.include(before);

    await mesh.sql('UPDATE chat_overview_visits SET time = time - INTERVAL 1 HOUR');
    await mesh.sql('UPDATE chat_threads SET resolve_time = resolve_time - INTERVAL 1 HOUR');
    await control(since, 'RESOLVE');
    expect((await colleague.getOverview({})).resolved.map(({ id }) => id)).to.eql([since]);
    await send('It is back.', { threadId: since });
    expect((await colleague.getOverview({})).open.map(({ id }) => id)).to.include(since);
  });

  it('refuse a place that is not theirs, and make one thread of a repeated request', async () => {
    const requestId = randomUUID();
    const threadId = await start('Once', { requestId });
    expect(await start('Once', { requestId })).to.equal(threadId);
    const codeOf = async (fields) => (await rejectionOf(send('Once', fields))).code;
    expect(await codeOf({ requestId })).to.include('request');
    expect(await codeOf({ threadId, channel: team.general.id })).to.equal('thread.not_found');
    expect(await codeOf({ threadId, newThread: true })).to.equal('request.invalid');
    expect(await codeOf({ newThread: true, sourceSequence: 99 })).to.equal('request.invalid');
  });

  it('are worked from nyx', async () => {
    const nyx = async (...args) => (await team.owner.nyx(['--json', ...args])).json;
    const { threadId } = await nyx('channel', 'send', channel.name, '--new-thread', 'Disk?');
    expect(await nyx('channel', 'send', channel.name, '--thread', threadId, 'Please.')).to.include({ threadId });
    expect((await nyx('thread', 'take', threadId)).owner.id).to.equal(team.owner.id);
    expect((await team.owner.nyx(['thread', 'overview'])).stdout).to.match(/Disk\? +working/);
    expect((await nyx('thread', 'resolve', threadId)).state).to.equal('THREAD_STATE_RESOLVED');
    expect(await worker.leased()).to.eql([]);
  });

  it('leave no question unanswered in silence where there is no worker', async () => {
    await channels.removeWorker({ channel: channel.id, worker: worker.id });
    for (const text of ['Anyone?', 'Hello?']) await send(text);
    await eventually(
      async () => (await log()).filter(({ notice }) => notice?.code === 'channel.no_worker').length === 1,
    );
  });
});
