// Makes this version's stored data set: a backup of a small installation with work still open, and a list of what it holds.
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
import { ApprovalServiceDefinition, PolicyServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, IntegrationServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import {
  ApiKeyServiceDefinition,
  OperatorServiceDefinition,
  SessionServiceDefinition,
} from '@nythronix/proto/identity';
import { expect } from 'chai';
import { format, resolveConfig } from 'prettier';
import { joinAgent } from '../launcher/joinAgent.ts';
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
  const tuning = { readCommands: ['backupctl status'], ruleSets: ['postgresql'], deniedCommands: ['shutdown now'] };
  await owner.client(PolicyServiceDefinition).updatePolicy({ tuning });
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

/** Posts a card as the owner, approves it, and returns its id. */
async function approved(owner, request) {
  const { channel } = await owner.client(ChannelServiceDefinition).getChannel({ channel: 'базы' });
  const asked = once({ channelId: channel.id, reason: 'For the stored data set.', ...request });
  const { approval } = await owner.client(ExecServiceDefinition).requestApproval(asked);
  await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId: approval.id, approve: true });
  return approval.id;
}

/** Sends an approved command, and returns its execution once that is in the given state. */
async function execution(owner, state, request) {
  const exec = owner.client(ExecServiceDefinition);
  const approvalId = await approved(owner, { machine: 'local', ...request });
  const { token } = await owner.client(ApprovalServiceDefinition).getToken({ approvalId });
  // The call of a command that is left running ends with the installation.
  exec.exec(once({ machine: 'local', command: request.command, token })).catch(() => undefined);
  return eventually(
    async () => (await exec.listExecutions({ approvalId })).executions.find((one) => one.state === state) ?? false,
  );
}

async function endEachWay(owner) {
  const change = 'sh -c true';
  const plans = {
    failed: { command: 'sh -c "exit 3"' },
    failedAndChecked: { command: 'sh -c "exit 4"', guard: { check: 'true' } },
    timedOut: { command: 'sh -c "sleep 30"', timeoutSecs: 1 },
    checkFailed: { command: change, guard: { check: 'false', checkSecs: 1 } },
    rolledBack: { command: change, guard: { check: 'false', checkSecs: 1, rollback: 'true' } },
    rollbackFailed: { command: change, guard: { check: 'false', checkSecs: 1, rollback: 'false' } },
  };
  const ids = {};
  for (const [name, plan] of Object.entries(plans))
    ids[name] = (await execution(owner, 'EXECUTION_STATE_FINISHED', plan)).id;
  return ids;
}

async function leaveWorkOpen(owner, model, settings) {
  const channels = owner.client(ChannelServiceDefinition);
  const integrations = owner.client(IntegrationServiceDefinition);
  await joinAgent(owner, { name: 'web-1', server: `127.0.0.1:${settings.NYX_GRPC_PORT}` });
  const rolloutApprovalId = await approved(owner, { selector: '*', command: 'sh -c "exit 5"' });
  const updates = owner.client(ExecServiceDefinition).watchRollout({ approvalId: rolloutApprovalId });
  let rollout;
  for await (const { fleetRun } of updates) rollout = fleetRun;
  expect(rollout.state).to.equal('FLEET_RUN_STATE_HALTED');

  for (const name of ['waiting', 'paused']) {
    await channels.createChannel(once({ name }));
    await channels.addWorker({ channel: name, worker: 'ops' });
  }
  const command = 'sh -c "echo waited"';
  model.script(runCommand('local', 'echo before'), runCommand('local', command));
  await channels.sendMessage(once({ channel: 'waiting', text: 'Wait for a decision.' }));
  const card = await pendingCard(owner, command);
  await channels.controlChannel({ channel: 'paused', control: 'CONTROL_PAUSE' });
  await channels.sendMessage(once({ channel: 'paused', text: 'Answer after the pause.' }));

  await integrations.createSchedule(
    once({ name: 'leap-day', channel: 'базы', cron: '0 9 29 2 *', text: 'Check the disks.' }),
  );
  const { alertHook, secret } = await integrations.createAlertHook(once({ name: 'monitoring', channel: 'базы' }));
  const alert = {
    status: 'firing',
    fingerprint: 'f1',
    startsAt: new Date().toJSON(),
    labels: { alertname: 'DiskFull' },
  };
  const headers = { authorization: `Bearer ${secret}` };
  const response = await fetch(alertHook.url, { method: 'POST', headers, body: JSON.stringify({ alerts: [alert] }) });
  expect(response.ok).to.equal(true);

  const running = await execution(owner, 'EXECUTION_STATE_RUNNING', { command: 'sh -c "sleep 300"' });
  await eventually(async () => {
    const { events } = await owner.client(AuditServiceDefinition).listEvents({});
    return events.some(({ subjectId }) => subjectId === running.id);
  });
  return {
    runningId: running.id,
    cardId: card.id,
    rolloutId: rollout.id,
    rolloutApprovalId,
    hook: { id: alertHook.id, secret, alert },
  };
}

const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const [archive, listing] = ['tar.gz', 'json'].map((kind) => join(import.meta.dirname, `sets/${version}.${kind}`));
const model = await ScriptedModel.start();
try {
  await buildOnce();
  const settings = await copySettings(model.env);
  const owner = (await new LaunchedCopy(settings).ready()).owner();
  await fill(owner, model);
  const ended = await endEachWay(owner);
  const open = await leaveWorkOpen(owner, model, settings);
  const { checkpoint } = await owner.client(AuditServiceDefinition).createCheckpoint({});
  const inventory = await inventoryOf(owner);
  for (const [kind, items] of Object.entries(inventory)) expect(items, kind).to.not.be.empty;

  rmSync(archive, { force: true });
  expect(await nythronix(['backup', archive], settings)).to.include({ exitCode: 0 });
  const text = JSON.stringify({ signIn: SIGN_IN, checkpoint, ended, open, inventory });
  writeFileSync(listing, await format(text, { ...(await resolveConfig(listing)), parser: 'json' }));
  console.log(`Wrote ${archive} and ${listing}`);
} finally {
  await endRun();
  await model.stop();
}
