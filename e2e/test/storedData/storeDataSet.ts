// Makes this version's stored data set: a backup of a small installation, and a list of what it holds.
// Its keys and passwords are made here, and guard nothing else.
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { endRun } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { copySettings, LaunchedCopy, nythronix } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { callTool, runCommand, ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import {
  ApiKeyServiceDefinition,
  OperatorServiceDefinition,
  SessionServiceDefinition,
} from '@nythronix/proto/identity';
import { expect } from 'chai';
import { format, resolveConfig } from 'prettier';
import { historyOf, pendingCard } from '../launcher/mainJob.ts';
import { inventoryOf } from './inventoryOf.ts';

const SIGN_IN = { email: 'operator@example.com', password: 'a password for the stored data set' };
const once = (request) => ({ requestId: randomUUID(), ...request });

async function fill(owner, model) {
  const channels = owner.client(ChannelServiceDefinition);
  const invitation = once({ email: SIGN_IN.email, role: 'ROLE_OPERATOR', categories: ['db', 'service'] });
  const { code } = await owner.client(OperatorServiceDefinition).inviteOperator(invitation);
  await owner.client(SessionServiceDefinition).acceptInvitation({ code, password: SIGN_IN.password, name: 'Дежурный' });
  await owner.client(ApiKeyServiceDefinition).createApiKey(once({ name: 'reports', scopes: ['read'] }));
  const [local] = (await owner.client(MachineServiceDefinition).listMachines({})).machines;
  await owner
    .client(MachineServiceDefinition)
    .updateMachine({ machineId: local.id, name: local.name, labels: { env: 'prod' } });
  await owner.client(WorkerServiceDefinition).createWorker(once({ name: 'dba', memoryScope: 'MEMORY_SCOPE_CHANNEL' }));
  await channels.createChannel(once({ name: 'базы' }));
  await channels.sendMessage(once({ channel: 'базы', text: 'Ёлка 🎄, "quotes", a \\ and\na second line' }));

  const [approved, rejected, answer] = ['sh -c "echo approved"', 'sh -c "echo rejected"', 'One ran, and one did not.'];
  model.script(
    runCommand('local', 'echo привет'),
    callTool('remember', { note: 'Backups run at 03:00.' }),
    runCommand('local', approved),
    runCommand('local', rejected),
    answer,
  );
  await channels.sendMessage(once({ channel: 'general', text: 'Try two commands.' }));
  for (const command of [approved, rejected]) {
    const { id } = await pendingCard(owner, command);
    await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: command === approved });
  }
  await eventually(async () => (await historyOf(owner)).includes(answer));
}

const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const [archive, listing] = ['tar.gz', 'json'].map((kind) => join(import.meta.dirname, `sets/${version}.${kind}`));
const model = await ScriptedModel.start();
try {
  await buildOnce();
  const settings = await copySettings(model.env);
  const owner = (await new LaunchedCopy(settings).ready()).owner();
  await fill(owner, model);
  const { checkpoint } = await owner.client(AuditServiceDefinition).createCheckpoint({});
  const inventory = await inventoryOf(owner);
  for (const [kind, items] of Object.entries(inventory)) expect(items, kind).to.not.be.empty;

  rmSync(archive, { force: true });
  expect(await nythronix(['backup', archive], settings)).to.include({ exitCode: 0 });
  const text = JSON.stringify({ signIn: SIGN_IN, checkpoint, inventory });
  writeFileSync(listing, await format(text, { ...(await resolveConfig(listing)), parser: 'json' }));
  console.log(`Wrote ${archive} and ${listing}`);
} finally {
  await endRun();
  await model.stop();
}
