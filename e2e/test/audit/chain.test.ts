import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkpointStatement, hashDetails, hashEvent } from '@nythronix/kit/client/auditChain';
import { servicePrincipal } from '@nythronix/kit/service/principal';
import { AuditInternalServiceDefinition, AuditServiceDefinition, Event } from '@nythronix/proto/audit';
import { expect } from 'chai';
import { eventually } from '../../src/eventually.ts';
import { sharedMesh } from '../../src/mesh.ts';
import { rejectionOf } from '../../src/rejectionOf.ts';
import { runNyx } from '../../src/runCommand.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

describe('the audit chain', () => {
  let mesh, organization, audit, internal;
  const append = (details, id = randomUUID()) =>
    internal.appendEvents({ events: [{ id, time: new Date(), action: 'test.fact', details }] });
  const exported = async () => {
    const all = [];
    for await (const { events } of audit.exportEvents({})) all.push(...events);
    return all;
  };
  const tamper = (change, sequence) =>
    mesh.sql(`${change} WHERE organization_id = ? AND sequence = ?`, [organization.id, sequence]);

  async function newChain() {
    mesh = await sharedMesh();
    organization = await mesh.newOrganization();
    audit = organization.owner.client(AuditServiceDefinition);
    internal = mesh.internal(AuditInternalServiceDefinition, servicePrincipal('test', organization.id));
    await eventually(async () => (await exported()).some(({ action }) => action.includes('channel')));
    await Promise.all(Array.from({ length: 20 }, (_, n) => append({ command: `echo ${n} «ё» 😀` })));
  }

  describe('untouched', () => {
    before(newChain);

    it('has no gap after simultaneous appends, and takes a repeated event once', async () => {
      const id = randomUUID();
      await Promise.all([append({}, id), append({}, id), append({}, id)]);
      const events = await exported();
      expect(events.map((event) => event.sequence)).to.deep.equal(events.map((_, index) => index + 1));
      expect(events.filter((event) => event.id === id)).to.have.length(1);
      expect(await audit.verifyChain({})).to.include({ whole: true, eventCount: events.length });
    });

    it('takes a batch in order, without the events that it already has', async () => {
      const [a, b, c] = [1, 2, 3].map(() => ({ id: randomUUID(), time: new Date(), action: 'test.batched' }));
      await internal.appendEvents({ events: [a] });
      await internal.appendEvents({ events: [b, a, c, b] });
      const batched = (await exported()).filter(({ action }) => action === 'test.batched');
      expect(batched.map(({ id }) => id)).to.deep.equal([a.id, b.id, c.id]);
      expect(await audit.verifyChain({})).to.include({ whole: true });
    });

    it('pages newest first under a filter', async () => {
      const request = { filter: { action: 'test.fact' }, pageSize: 15 };
      const first = await audit.listEvents(request);
      const second = await audit.listEvents({ ...request, pageToken: first.nextPageToken });
      const expected = (await exported()).filter(({ action }) => action === 'test.fact').reverse();
      expect([...first.events, ...second.events]).to.deep.equal(expected);
      expect(second.nextPageToken).to.equal('');
    });

    it("finds all of a period's events, one that arrived late included", async () => {
      const day = (number) => new Date(Date.UTC(2020, 0, number));
      for (const number of [1, 2, 3, 4, 2]) {
        await internal.appendEvents({ events: [{ id: randomUUID(), time: day(number), action: 'test.dated' }] });
      }
      const daysIn = async (filter) => (await audit.listEvents({ filter })).events.map(({ time }) => time.getUTCDate());
      expect(await daysIn({ since: day(2), until: day(4) })).to.deep.equal([2, 3, 2]);
      expect(await daysIn({ action: 'test.dated', since: day(3) })).to.deep.equal([4, 3]);
      expect(await daysIn({ until: day(2) })).to.deep.equal([1]);
      expect(await daysIn({ until: day(1) })).to.deep.equal([]);
    });

    it('is followed from a cursor with no gap or repeat', async () => {
      const last = (await exported()).length;
      const seen = [];
      for await (const { event } of audit.followEvents({ afterSequence: last - 2 })) {
        if (seen.push(event.sequence) === 2) await append({});
        if (seen.length === 3) break;
      }
      expect(seen).to.deep.equal([last - 1, last, last + 1]);
    });

    it('stays whole when a secret is masked, twice over', async () => {
      await append({ command: 'login hunter2"x swordfish' });
      await append({ skill: JSON.stringify({ password: 'hunter2"x' }) });
      const { checkpoint } = await audit.createCheckpoint({});
      for (const text of ['hunter2"x', 'swordfish']) await internal.maskText({ text, mask: '[masked]' });
      const events = await exported();
      expect(events.map((event) => event.details.command)).to.include('login [masked] [masked]');
      expect(events.map((event) => event.details.skill)).to.include('{"password":"[masked]"}');
      expect(await audit.verifyChain({ checkpoint })).to.include({ whole: true });
    });

    it("refuses an edited checkpoint, one signed with another key, and another organization's", async () => {
      const { checkpoint } = await audit.createCheckpoint({});
      const keys = generateKeyPairSync('ed25519');
      const publicKey = keys.publicKey.export({ format: 'jwk' }).x;
      const signature = sign(null, checkpointStatement(checkpoint), keys.privateKey).toString('base64url');
      const other = (await mesh.newOrganization()).owner.client(AuditServiceDefinition);
      for (const call of [
        () => audit.verifyChain({ checkpoint: { ...checkpoint, sequence: 1 } }),
        () => audit.verifyChain({ checkpoint: { ...checkpoint, publicKey, signature } }),
        () => other.verifyChain({ checkpoint }),
      ]) {
        expect((await rejectionOf(call())).code).to.equal('audit.bad_checkpoint');
      }
    });

    it('exports CSV in which no cell is a formula', async () => {
      const event = { id: randomUUID(), time: new Date(), action: 'test.sheet', actor: { name: '=cmd|x' } };
      await internal.appendEvents({ events: [event] });
      const { stdout } = await organization.owner.nyx(['audit', 'export', '--csv', '--action', 'test.sheet']);
      expect(stdout).to.include(`,"'=cmd|x",`);
    });
  });

  describe('tampered with in the database', () => {
    beforeEach(newChain);

    for (const [name, change] of Object.entries({
      'edited details': () => tamper(`UPDATE audit_events SET details = '{"command":"true"}'`, 10),
      'details that no longer parse': () => tamper(`UPDATE audit_events SET details = '{'`, 10),
      'an edited actor': () => tamper(`UPDATE audit_events SET actor_name = 'someone else'`, 10),
      'a deleted row': () => tamper('DELETE FROM audit_events', 10),
      'two rows swapped': async () => {
        for (const [from, to] of [
          [10, 0],
          [12, 10],
          [0, 12],
        ])
          await tamper(`UPDATE audit_events SET sequence = ${to}`, from);
      },
    })) {
      it(`names the first bad event after ${name}`, async () => {
        await change();
        expect(await audit.verifyChain({})).to.include({ whole: false, firstBadSequence: 10 });
      });
    }

    it('makes nyx audit verify fail after the last row is deleted', async () => {
      const last = (await exported()).length;
      await tamper('DELETE FROM audit_events', last);
      const { exitCode, json } = await organization.owner.nyx(['--json', 'audit', 'verify']);
      expect(exitCode).to.equal(1);
      expect(json.error.code).to.equal('audit.broken');
      expect(json.error.message).to.include(`Event ${last} `);
    });
  });

  describe('exported, and verified offline against a kept checkpoint', () => {
    const folder = temporaryFolder();
    const checkpointPath = join(folder, 'checkpoint.json');
    let lines;
    const ownKey = () => JSON.parse(readFileSync(checkpointPath, 'utf8')).publicKey;
    const verify = (text, ...more) => {
      writeFileSync(join(folder, 'export.jsonl'), text);
      const args = ['audit', 'verify', '--file', join(folder, 'export.jsonl'), '--checkpoint', checkpointPath];
      return runNyx(join(folder, 'no-profile.json'), [...args, ...more]);
    };

    before(async () => {
      await newChain();
      writeFileSync(checkpointPath, (await organization.owner.nyx(['audit', 'checkpoint'])).stdout);
      lines = (await organization.owner.nyx(['audit', 'export'])).stdout.trim().split('\n');
    });

    it('is whole, also with a BOM, CRLF and empty lines', async () => {
      const { exitCode, stdout, stderr } = await verify(`\uFEFF${lines.join('\r\n\r\n')}\r\n`);
      expect([exitCode, stdout]).to.deep.equal([0, `The chain is whole: ${lines.length} events.\n`]);
      expect(stderr).to.include(`signed by ${ownKey()}`);
    });

    it('takes only a checkpoint of the key that is pinned', async () => {
      const otherKey = generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' }).x;
      expect(await verify(lines.join('\n'), '--key', ownKey())).to.include({ exitCode: 0, stderr: '' });
      expect((await verify(lines.join('\n'), '--key', otherKey)).stderr).to.include('audit.bad_checkpoint');
    });

    it('shows a cut tail', async () => {
      const { exitCode, stdout } = await verify(lines.slice(0, 15).join('\n'));
      expect(exitCode).to.equal(1);
      expect(stdout).to.match(/Event 16 .*tail/);
    });

    it('shows a chain that was rewritten with every hash made to fit', async () => {
      let previousHash = '';
      const forged = lines.map((line) => {
        const event = { ...Event.fromJSON(JSON.parse(line)), previousHash };
        if (event.sequence === 10) event.details = { command: 'true' };
        event.detailsHash = hashDetails(event.details);
        previousHash = event.hash = hashEvent(event);
        return JSON.stringify(Event.toJSON(event));
      });
      const { exitCode, stdout } = await verify(forged.join('\n'));
      expect(exitCode).to.equal(1);
      expect(stdout).to.include('rewritten');
    });
  });
});
