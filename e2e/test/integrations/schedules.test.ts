import { randomUUID } from 'node:crypto';
import { ChannelServiceDefinition, IntegrationServiceDefinition } from '@nythronix/proto/chat';
import { OperatorServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { createClient } from 'redis';
import { eventually } from '../../src/eventually.ts';
import { ManualWorker } from '../../src/ManualWorker.ts';
import { startMesh } from '../../src/mesh.ts';
import { rejectionOf } from '../../src/rejectionOf.ts';
import { audited, history } from './support.ts';

/** It comes round once in four years, so only a test makes it due. */
const LEAP_DAY = '0 8 29 2 *';

describe('a schedule', () => {
  let mesh, organization, owner, service, worker;

  async function newSchedule(fields = {}) {
    const channel = await organization.addChannel();
    await owner.client(ChannelServiceDefinition).addWorker({ channel: channel.id, worker: worker.id });
    const request = {
      requestId: randomUUID(),
      name: channel.name,
      channel: channel.id,
      cron: LEAP_DAY,
      text: 'Check backups.',
    };
    const { schedule } = await service.createSchedule({ ...request, ...fields });
    const read = async () => (await service.listSchedules({})).schedules.find(({ id }) => id === schedule.id);
    return {
      ...schedule,
      channel,
      read,
      dueIn: (ms) =>
        mesh.sql('UPDATE chat_schedules SET due_time = UTC_TIMESTAMP(3) + INTERVAL ? MICROSECOND WHERE id = ?', [
          ms * 1000,
          schedule.id,
        ]),
      passed: () => eventually(async () => Number((await read()).nextTime) === Number(schedule.nextTime)),
      firings: async () =>
        (await history(owner, channel)).filter(({ author }) => author.kind === 'ACTOR_KIND_SCHEDULE'),
    };
  }

  before(async () => {
    const only = ['gateway', 'svc-chat', 'svc-audit'];
    mesh = await startMesh({ only, replicas: { 'svc-chat': 2 }, env: { NYX_INTEGRATION_SWEEP_SECS: '0.2' } });
    organization = await mesh.newOrganization();
    owner = organization.owner;
    service = owner.client(IntegrationServiceDefinition);
    worker = await ManualWorker.create(mesh, organization, { channels: [] });
  });

  it('fires once on two replicas, as a task that its author asked for', async () => {
    const schedule = await newSchedule();
    await schedule.dueIn(300);
    const task = await worker.taskIn(schedule.channel);
    expect(task.askedBy[0]).to.include({ kind: 'ACTOR_KIND_SCHEDULE', operatorId: owner.id });
    expect(await worker.answer(task)).to.deep.equal(['Check backups.']);
    await schedule.passed();
    await audited(owner, schedule.id, ['chat.schedule.created', 'chat.schedule.fired']);
    expect(await schedule.firings()).to.have.length(1);
  });

  it('does not pile up tasks behind a busy worker', async () => {
    const schedule = await newSchedule();
    for (let round = 0; round < 4; round++) await schedule.dueIn(0).then(schedule.passed);
    expect(await schedule.firings()).to.have.length(2);
    expect((await schedule.read()).problem).to.include('previous task');
    const notices = (await history(owner, schedule.channel)).filter(
      ({ notice }) => notice?.code === 'schedule.skipped',
    );
    expect(notices).to.have.length(1);
  });

  it("follows the organization's time zone", async () => {
    const schedule = await newSchedule({ cron: ' 8:00 ' });
    expect([schedule.cron, schedule.nextTime.getUTCHours()]).to.deep.equal(['0 8 * * *', 8]);
    await owner.client(OperatorServiceDefinition).updateOrganization({ name: 'Acme', timeZone: 'Asia/Kolkata' });
    await eventually(async () => expect((await schedule.read()).nextTime.toISOString()).to.include('T02:30:00'));
  });

  it('is refused with the cause if it could never work, and is out of reach of another organization', async () => {
    expect((await rejectionOf(newSchedule({ cron: 'every morning' }))).message).to.include('five fields');
    expect((await rejectionOf(newSchedule({ text: ' /run uptime' }))).message).to.include('cannot use /run');
    const stranger = (await mesh.newOrganization()).owner.client(IntegrationServiceDefinition);
    const request = { schedule: (await newSchedule()).id, paused: true };
    expect((await rejectionOf(stranger.updateSchedule(request))).code).to.equal('schedule.not_found');
    expect((await rejectionOf(stranger.deleteSchedule(request))).code).to.equal('schedule.not_found');
    expect((await stranger.listSchedules({})).schedules).to.deep.equal([]);
  });

  it('is managed from nyx, and each change is audited', async () => {
    const nyx = async (...args) => (await owner.nyx(['--json', 'schedule', ...args])).json;
    const { id } = await nyx('create', 'certs', '--channel', 'general', '--at', LEAP_DAY, 'Check', 'certificates.');
    expect(await nyx('pause', 'certs')).to.include({ paused: true, text: 'Check certificates.' });
    expect(await nyx('edit', 'certs', '--at', '@yearly')).to.include({ paused: true, cron: '0 0 1 1 *' });
    await nyx('resume', 'certs');
    expect((await owner.nyx(['schedule', 'list'])).stdout).to.match(/certs +general .*-01-01 00:00 /);
    await nyx('delete', 'certs');
    const actions = ['chat.schedule.created', 'chat.schedule.updated', 'chat.schedule.deleted'];
    expect(await audited(owner, id, actions)).to.have.length(5);
  });

  it('fires once after Redis lost its job', async () => {
    const schedule = await newSchedule();
    const { redisUrl, redisPrefix } = mesh.layout.stores;
    const redis = await createClient({ socket: { path: decodeURIComponent(new URL(redisUrl).pathname) } }).connect();
    const wipe = `local keys = redis.call('KEYS', ARGV[1] .. ':*')
      for _, key in ipairs(keys) do redis.call('DEL', key) end
      return keys`;
    try {
      await eventually(async () => {
        await schedule.dueIn(400);
        const before = (await schedule.firings()).length;
        await eventually(
          async () =>
            (await redis.keys(`${redisPrefix}:*${schedule.id}*`)).length > 0 ||
            (await schedule.firings()).length > before,
        );
        const lost = await redis.eval(wipe, { arguments: [redisPrefix] });
        await schedule.passed();
        await worker.answer(await worker.taskIn(schedule.channel));
        // On a slow machine the job may have run before the wipe, which proves nothing.
        return lost.some((key) => key.includes(schedule.id)) && { fired: (await schedule.firings()).length - before };
      }).then(({ fired }) => expect(fired).to.equal(1));
    } finally {
      redis.destroy();
    }
  });

  it('fires once for all the times that it missed while svc-chat was down', async () => {
    const schedule = await newSchedule();
    const replicas = ['svc-chat', 'svc-chat-2'];
    await Promise.all(replicas.map((name) => mesh.kill(name)));
    await schedule.dueIn(-9 * 365 * 86_400_000);
    await Promise.all(replicas.map((name) => mesh.restart(name)));
    await schedule.passed();
    expect(await schedule.firings()).to.have.length(1);
  });
});
