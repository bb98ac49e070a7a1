import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { ManualWorker } from '@nythronix/e2e/ManualWorker';
import { startMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { createLog } from '@nythronix/kit/client/log';
import { connectRedis } from '@nythronix/kit/service/redis';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, type MemoryScope, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import { expect } from 'chai';
import { commit, nextOffer, post, remember, textsOf } from './support.ts';

const NOTEBOOK = 'SUMMARY_KIND_NOTEBOOK';
const CHANNEL = 'SUMMARY_KIND_CHANNEL';
const FIVE = ['one', 'two', 'three', 'four', 'five'];

describe('svc-memory', () => {
  let mesh: TestMesh;
  let team: TestOrganization;

  before(async () => {
    mesh = await startMesh({
      only: ['gateway', 'svc-chat', 'svc-memory', 'svc-audit'],
      env: { NYX_ROLLUP_AFTER_RECORDS: '5', NYX_ROLLUP_RETRY_SECS: '0.1', NYX_ROLLUP_SWEEP_SECS: '0.2' },
    });
    team = await mesh.newOrganization();
  });

  const asOwner = () => team.owner.client(MemoryServiceDefinition);

  async function newWorker(memoryScope?: MemoryScope) {
    const [here, there] = [await team.addChannel(), await team.addChannel()];
    const worker = await ManualWorker.create(mesh, team, { memoryScope, channels: [here, there] });
    const task = await worker.ask(here);
    const recall = async (query: string, taskId = task.id) =>
      (await worker.memory.recall({ taskId, query })).recollections;
    const prompt = (taskId = task.id, budgetBytes = 16_384) => worker.memory.getPromptMemory({ taskId, budgetBytes });
    return { worker, task, here, there, recall, prompt };
  }

  async function auditedActions() {
    return (await team.owner.client(AuditServiceDefinition).listEvents({})).events.map(({ action }) => action);
  }

  describe('notes', () => {
    it('stores a repeated request once, and puts the latest notes in the prompt', async () => {
      const { worker, task, prompt } = await newWorker();
      const request = { requestId: randomUUID(), taskId: task.id, text: 'The backups are on nas-2.' };
      const copies = await Promise.all([1, 2, 3].map(() => worker.memory.remember(request)));
      await remember(worker, task, 'Deploys are on Tuesdays.');

      expect(new Set(copies.map(({ note }) => note?.id)).size).to.equal(1);
      expect(textsOf((await prompt()).notes)).to.eql([request.text, 'Deploys are on Tuesdays.']);
      expect((await rejectionOf(worker.memory.remember({ ...request, text: 'x' }))).code).to.equal('request.id_reused');
      const first = await asOwner().listNotes({ workerId: worker.id, pageSize: 1 });
      const second = await asOwner().listNotes({ workerId: worker.id, pageToken: first.nextPageToken });
      expect(textsOf([...first.notes, ...second.notes])).to.eql(['Deploys are on Tuesdays.', request.text]);
    });

    it("refuses an ended task, a colleague's task and an old copy", async () => {
      const { worker, task, here, there } = await newWorker();
      const colleague = await ManualWorker.create(mesh, team, { channels: [here] });
      const ended = await worker.ask(there);
      await worker.answer(ended);
      const oldCopy = worker.memory;
      await worker.start();

      for (const [memory, taskId] of [
        [worker.memory, ended.id],
        [colleague.memory, task.id],
        [oldCopy, task.id],
      ] as const) {
        const refusals = await Promise.all([
          rejectionOf(memory.remember({ requestId: randomUUID(), taskId, text: 'x' })),
          rejectionOf(memory.recall({ taskId, query: 'x' })),
          rejectionOf(memory.getPromptMemory({ taskId, budgetBytes: 1000 })),
        ]);
        expect(refusals.map(({ code }) => code)).to.eql(Array(3).fill('task.not_live'));
      }
    });

    it('keeps a superseded note, and takes it out of the prompt, recall and the notebook', async () => {
      const { worker, task, recall, prompt } = await newWorker();
      const [wrong] = await remember(worker, task, 'The replica listens on port 5432.', ...FIVE.slice(1));
      await commit(worker, await nextOffer(worker, NOTEBOOK), 'Replica: 5432.');
      const request = { requestId: randomUUID(), noteId: wrong!.id, text: 'The replica listens on port 6432.' };
      const { note } = await asOwner().supersedeNote(request);

      expect((await asOwner().supersedeNote(request)).note).to.eql(note);
      const again = await rejectionOf(asOwner().supersedeNote({ ...request, requestId: randomUUID() }));
      expect(again.code).to.equal('memory.already_superseded');
      const { notes } = await asOwner().listNotes({ workerId: worker.id });
      expect(notes).to.have.length(6);
      expect(notes.at(-1)).to.include({ text: wrong!.text, supersededById: note!.id });
      expect(textsOf(await recall('replica port'))).to.eql([request.text]);
      expect(textsOf((await prompt()).notes)).to.eql([...FIVE.slice(1), request.text]);
      const { records } = await nextOffer(worker, NOTEBOOK);
      expect(textsOf(records)).to.eql([`${request.text}\nThis replaces a wrong note, which must go: ${wrong!.text}`]);
      await eventually(async () => (await auditedActions()).includes('memory.note.superseded'));
    });
  });

  describe('recall', () => {
    it('finds other forms of a word in English and Russian, and gives the source', async () => {
      const { worker, task, here, there, recall } = await newWorker();
      const [note] = await remember(worker, task, 'Сертификаты продлевает Алёна.');
      const russian = await post(team, there, 'Перезапустили серверы БД после ошибок репликации');
      const english = await post(team, there, 'We rotated the expired certificates on web-1');

      expect((await recall('сертификат алена'))[0]).to.include({ noteId: note!.id, channelId: here.id });
      for (const [query, { sequence, text }] of [
        ['ошибка сервера', russian],
        ['бд', russian],
        ['Who is rotating a CERTIFICATE?', english],
      ] as const) {
        const authorName = team.owner.principal.name;
        expect((await recall(query))[0], query).to.include({ text, sequence, channelId: there.id, authorName });
      }
      for (const query of ['Where is the cluster?', 'Что после кластера?', '@*"(', 'look'])
        expect(await recall(query), query).to.eql([]);
    });

    it('cuts a long message to the part that matches', async () => {
      const { there, recall } = await newWorker();
      const noise = 'INFO the request was served\n'.repeat(2000);
      await post(team, there, `${noise}FATAL the inodes ran out\n${noise}`);
      const [found] = await recall('the inode');
      expect(found?.text).to.include('FATAL the inodes ran out').and.to.have.length.below(1000);
    });

    for (const [scope, count] of [
      ['MEMORY_SCOPE_WORKER', 2],
      ['MEMORY_SCOPE_CHANNEL', 0],
    ] as const) {
      it(`finds ${count} records of another channel under ${scope}, and none where it is no member`, async () => {
        const { worker, there, recall } = await newWorker(scope);
        await remember(worker, await worker.ask(there, 'quokka'), 'A quokka.');
        await post(team, await team.addChannel(), 'quokka');
        expect(await recall('quokka')).to.have.length(count);
      });
    }
  });

  describe("a prompt's memory", () => {
    it('fits any budget, whatever the records hold', async () => {
      const { worker, task, here, prompt } = await newWorker();
      await remember(worker, task, ...FIVE.map((word) => word + '\u0001"я'.repeat(2000)));
      await commit(worker, await nextOffer(worker, NOTEBOOK), '\n"'.repeat(16_000));
      await worker.answer(task, '😀'.repeat(60_000));
      const next = await worker.ask(here);

      for (const budget of [20, 500, 4000, 32_768]) {
        const { notebook, channelSummary, notes, messages } = await prompt(next.id, budget);
        const texts = [notebook, channelSummary, ...textsOf([...notes, ...messages])];
        expect(Buffer.byteLength(JSON.stringify(texts))).to.be.at.most(budget);
        if (budget >= 500)
          expect([notes.at(-1)?.text.slice(0, 4), messages.at(-1)?.text.slice(0, 2)]).to.eql(['five', '😀']);
      }
    });

    it('shows a task that waited the answers given meanwhile, and not the questions behind it', async () => {
      const { worker, task, here, prompt } = await newWorker();
      const control = (control: 'CONTROL_PAUSE' | 'CONTROL_RESUME') =>
        team.owner.client(ChannelServiceDefinition).controlChannel({ channel: here.id, control });
      await control('CONTROL_PAUSE');
      for (const text of ['Second?', 'Third?']) await post(team, here, text);
      await worker.answer(task, 'First answer.');
      await control('CONTROL_RESUME');

      const { messages } = await prompt((await worker.taskIn(here)).id);
      expect(textsOf(messages)).to.eql([`@${worker.name} Have a look.`, 'First answer.']);
    });
  });

  describe('rollups', () => {
    it('offers a rollup that failed again, and commits only one of two', async () => {
      const { worker, task, prompt } = await newWorker();
      await remember(worker, task, ...FIVE);
      const failed = await nextOffer(worker, NOTEBOOK);
      const repeated = await nextOffer(worker, NOTEBOOK);
      expect(textsOf(failed.records)).to.eql(FIVE);
      expect(repeated).to.eql(failed);

      const tooFar = await rejectionOf(commit(worker, { ...failed, throughPosition: 6 }, 'Skips a note.'));
      expect(tooFar.code).to.equal('request.invalid');
      await commit(worker, repeated, 'One to five.');
      await commit(worker, repeated, 'One to five.');
      expect((await rejectionOf(commit(worker, failed, 'Late.'))).code).to.equal('memory.stale_rollup');
      const colleague = await ManualWorker.create(mesh, team, { channels: [] });
      expect((await rejectionOf(commit(colleague, failed, 'Mine.'))).code).to.equal('memory.summary_not_found');

      expect((await prompt()).notebook).to.equal('One to five.');
      expect(textsOf((await asOwner().listSummaries({ workerId: worker.id })).summaries)).to.eql(['One to five.']);
      expect((await asOwner().listNotes({ workerId: worker.id })).notes).to.have.length(5);
    });

    it('falls due by bytes too, before there are many records', async () => {
      const { worker, task } = await newWorker();
      await remember(worker, task, 'a'.repeat(5000), 'b'.repeat(5000));
      expect((await nextOffer(worker, NOTEBOOK)).records).to.have.length(2);
    });

    it('folds a long backlog in pieces, each message once and in order', async () => {
      const { worker, task, here, prompt } = await newWorker();
      const said = Array.from({ length: 30 }, (_, index) => `line ${index} ${'.'.repeat(110)}`);
      for (const text of said) await worker.tasks.say({ requestId: randomUUID(), taskId: task.id, text });
      await worker.answer(task);

      const folded: string[] = [];
      // The last few are too few to fall due by size.
      while (folded.length < 28) {
        const offer = await nextOffer(worker, CHANNEL, 1024);
        expect(offer.summary.text).to.equal(folded.length > 0 ? `${folded.length} folded` : '');
        folded.push(...textsOf(offer.records));
        await commit(worker, offer, `${folded.length} folded`);
      }
      expect(folded).to.eql([`@${worker.name} Have a look.`, ...said, 'Done.'].slice(0, folded.length));
      expect((await prompt((await worker.ask(here)).id)).channelSummary).to.equal(`${folded.length} folded`);
    });

    it('offers nothing from a channel that the worker has left', async () => {
      const { worker, task, here, there } = await newWorker();
      for (const text of FIVE) await post(team, here, text);
      await worker.answer(task);
      await nextOffer(worker, CHANNEL);
      await team.owner.client(ChannelServiceDefinition).removeWorker({ channel: here.id, worker: worker.id });
      for (const text of FIVE) await post(team, there, text);
      await worker.answer(await worker.taskIn(there));

      for (const _ of [1, 2, 3]) expect((await nextOffer(worker, CHANNEL)).summary.channelId).to.equal(there.id);
    });
  });

  describe('masking', () => {
    it('takes a secret out of messages, steps, instructions, notes and summaries, and voids a rollup under way', async () => {
      const secret = 'Zx9"пароль\\42';
      const { worker, task, there, recall, prompt } = await newWorker();
      const pasted = await post(team, there, `It is ${secret}, I think`);
      const contentJson = JSON.stringify({ arguments: JSON.stringify({ note: secret }) });
      await worker.tasks.appendStep({ taskId: task.id, step: { index: 0, contentJson } });
      await remember(worker, task, ...FIVE.map((word) => `${word}: ${secret}`));
      await commit(worker, await nextOffer(worker, NOTEBOOK), `Use ${secret}.`);
      await remember(worker, task, ...FIVE.map((word) => `${word} again: ${secret}`));
      const underWay = await nextOffer(worker, NOTEBOOK);
      const workers = team.owner.client(WorkerServiceDefinition);
      await workers.updateWorker({ worker: worker.id, settings: { zone: `Sign in with ${secret}` } });
      await workers.savePreset({ requestId: randomUUID(), preset: { name: 'billing', instructions: secret } });
      const other = await mesh.newOrganization();
      await post(other, other.general, secret);

      await asOwner().maskSecret({ text: ` ${secret}\r\n` });

      expect((await rejectionOf(worker.tasks.heartbeat({}))).code).to.equal('worker.stale_epoch');
      await worker.start();
      expect((await rejectionOf(commit(worker, underWay, secret))).code).to.equal('memory.stale_rollup');
      const history = await team.owner.client(ChannelServiceDefinition).listMessages({ channel: there.id });
      expect(history.messages.at(-1)).to.eql({ ...pasted, text: 'It is [masked], I think' });
      const kept = [
        await prompt(),
        await nextOffer(worker, NOTEBOOK),
        await asOwner().listNotes({ workerId: worker.id }),
        await asOwner().listSummaries({ workerId: worker.id }),
        await worker.tasks.listSteps({ taskId: task.id }),
        await workers.getWorker({ worker: worker.id }),
        await workers.listPresets({}),
      ];
      for (const part of kept) expect(JSON.stringify(part)).to.include('[masked]').and.not.to.include('Zx9');
      expect(await recall('Zx9 пароль')).to.eql([]);
      expect((await recall('think'))[0]?.channelId).to.equal(there.id);
      const untouched = await other.owner.client(ChannelServiceDefinition).listMessages({ channel: 'general' });
      expect(untouched.messages[0]!.text).to.equal(secret);
      await eventually(async () => (await auditedActions()).includes('memory.secret.masked'));
      expect(mesh.logs()).not.to.include('Zx9');
    });

    it('is for owners, and for texts long enough to be secrets', async () => {
      const admin = (await team.invite({ role: 'admin' })).client(MemoryServiceDefinition);
      expect((await rejectionOf(admin.maskSecret({ text: 'long enough' }))).code).to.equal('auth.forbidden');
      expect((await rejectionOf(asOwner().maskSecret({ text: ' the    ' }))).message).to.include('at least 6');
    });
  });

  describe('a backlog that is small', () => {
    it('is rolled up once it is old, though Redis lost the job', async () => {
      await mesh.restart('svc-memory', { NYX_ROLLUP_AFTER_SECS: '3' });
      const { worker, task } = await newWorker();
      const { redisUrl, redisPrefix } = mesh.layout.stores as typeof mesh.layout.stores & { redisPrefix: string };
      const redis = connectRedis(redisUrl, createLog('test', 'error'));
      try {
        const [note] = await eventually(() => remember(worker, task, 'A lone note.'));
        const [notebook] = await mesh.sql<{ id: string }>('SELECT notebook_id AS id FROM memory_notes WHERE id = ?', [
          note!.id,
        ]);
        const jobKey = `${redisPrefix}:memory:rollups:${notebook!.id}-${note!.time!.getTime() + 3000}`;
        await eventually(async () => (await redis.exists(jobKey)) === 1);
        await redis.del(await redis.keys(`${redisPrefix}:*`));

        expect(textsOf((await nextOffer(worker, NOTEBOOK)).records)).to.eql(['A lone note.']);
        expect(Date.now() - note!.time!.getTime()).to.be.at.least(3000);
      } finally {
        redis.destroy();
      }
    });
  });
});
