import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { CONTROL_PLANE } from '@nythronix/deploy/mesh/processSpecs';
import { createLog } from '@nythronix/kit/client/log';
import { connectRedis } from '@nythronix/kit/service/redis';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { atEndOfFile } from '../../src/cleanups.ts';
import { eventually } from '../../src/eventually.ts';
import { startMesh } from '../../src/mesh.ts';
import { runCommand } from '../../src/scriptedModel.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

/** Relays plain gRPC to the gateway, and keeps all that is sent to it. */
async function startTap(gatewayPort) {
  const sent = [];
  const tap = createServer((client) => {
    const upstream = connect(gatewayPort, '127.0.0.1');
    const chunks = [];
    sent.push(chunks);
    client.on('data', (chunk) => chunks.push(chunk));
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(tap.listen(0, '127.0.0.1'), 'listening');
  atEndOfFile(() => tap.close());
  return { address: `127.0.0.1:${tap.address().port}`, text: () => Buffer.concat(sent.flat()).toString('latin1') };
}

async function databaseText(mesh) {
  const cells = [];
  for (const table of await mesh.sql('SHOW TABLES')) {
    for (const row of await mesh.sql('SELECT * FROM ??', Object.values(table))) cells.push(...Object.values(row));
  }
  return cells.map((cell) => (Buffer.isBuffer(cell) ? cell.toString('latin1') : JSON.stringify(cell))).join('\n');
}

describe("a model's key", () => {
  it('reaches no RPC, table, Redis command or log, even when the provider and the model echo it', async () => {
    const mesh = await startMesh({ env: { NYX_LOG_LEVEL: 'debug' } });
    const tap = await startTap(mesh.layout.grpcPort);
    await mesh.restart('supervisor', { NYX_SERVER: tap.address });
    const redis = connectRedis(mesh.layout.stores.redisUrl, createLog('test', 'error'));
    atEndOfFile(() => redis.destroy());
    await eventually(() => redis.isReady);
    let redisText = '';
    await redis.monitor((line) => (redisText += line));

    const organization = await mesh.newOrganization();
    const { model, owner } = organization;
    const key = model.apiKey;
    await Promise.all([organization.addMachine({ name: 'local' }), organization.addWorker()]);
    const file = join(temporaryFolder(), 'old.log');
    writeFileSync(file, '');
    model.script(
      runCommand('local', 'df -h'),
      runCommand('local', `rm ${file}`, `Freeing space with ${key}.`),
      `Deleted. My key is ${key}.`,
    );
    model.otherwise = { error: { status: 401, message: `Incorrect API key provided: ${key}.` } };

    const channels = owner.client(ChannelServiceDefinition);
    const ask = (text) => channels.sendMessage({ requestId: randomUUID(), channel: 'general', text });
    const ended = (state) =>
      eventually(async () =>
        (await channels.listMessages({ channel: 'general' })).messages.some(({ task }) => task?.state === state),
      );
    await ask('Why is the disk full?');
    const cards = owner.client(ApprovalServiceDefinition);
    const card = await eventually(async () => (await cards.listApprovals({})).approvals[0] ?? false);
    await cards.decideApproval({ approvalId: card.id, approve: true });
    await ended('TASK_STATE_DONE');
    expect(existsSync(file)).to.equal(false);
    await ask('And now?');
    await ended('TASK_STATE_FAILED');

    const places = {
      'the RPCs': [tap.text(), 'Incorrect API key'],
      MySQL: [await databaseText(mesh), 'Incorrect API key'],
      Redis: [redisText, mesh.layout.stores.redisPrefix],
      'the logs': [CONTROL_PLANE.map((name) => mesh.logs(name)).join(), 'call ended'],
    };
    for (const [place, [text, proofOfLooking]] of Object.entries(places)) {
      expect(text.includes(proofOfLooking), `what was read of ${place}`).to.equal(true);
      expect(text.includes(key.slice(-20)), `the key in ${place}`).to.equal(false);
    }
  });
});
