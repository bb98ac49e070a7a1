import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DataFolder } from '@nythronix/deploy/launcher/DataFolder';
import { withDatabase } from '@nythronix/deploy/launcher/withStores';
import { settingsSchema } from '@nythronix/deploy/settings';
import { withMysql } from '@nythronix/deploy/stores/mysqlConnection';
import { eventually } from '@nythronix/e2e/eventually';
import { copySettings, LaunchedCopy, nythronix } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { readSettings } from '@nythronix/kit/client/settings';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition, Checkpoint } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, IntegrationServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { doMainJob, historyOf } from '../launcher/mainJob.ts';
import { inventoryOf } from './inventoryOf.ts';

const SETS = join(import.meta.dirname, 'sets');
const versions = readdirSync(SETS).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);

/** A card lapses after a day, and a set is older than that. */
function keepCardsWaiting(env) {
  const settings = readSettings(settingsSchema, env);
  const extend =
    "UPDATE approval_approvals SET live_until = UTC_TIMESTAMP() + INTERVAL 1 DAY WHERE state = 'APPROVAL_STATE_PENDING'";
  return withDatabase(new DataFolder(settings.NYX_DATA_DIR), settings, new AbortController().signal, (url) =>
    withMysql(url, (mysql) => mysql.query(extend)),
  );
}

// `npm run store-data-set` adds a version's set. A released one is never made again.
for (const version of versions) {
  describe(`the data of release ${version}`, () => {
    const { signIn, checkpoint, ended, open, inventory } = JSON.parse(
      readFileSync(join(SETS, `${version}.json`), 'utf8'),
    );
    let model, copy, owner;

    before(async () => {
      await buildOnce();
      model = await ScriptedModel.start();
      const settings = await copySettings(model.env);
      expect(await nythronix(['restore', join(SETS, `${version}.tar.gz`)], settings)).to.include({ exitCode: 0 });
      await keepCardsWaiting(settings);
      model.otherwise = ({ toolResults }) => `Carried on after ${toolResults.join(' and ')}`;
      copy = await new LaunchedCopy(settings).ready();
      owner = copy.owner();
    });
    after(() => Promise.all([copy?.stop(), model.stop()]));

    it('opens whole', async () => {
      const found = await inventoryOf(owner);

      for (const [kind, items] of Object.entries(inventory)) expect(found[kind], kind).to.deep.include.members(items);
    });

    it('lets its people sign in', async () => {
      const { signedIn } = await owner.client(SessionServiceDefinition).signIn(signIn);

      expect(signedIn.operator).to.include({ email: signIn.email });
    });

    it('gives each ended execution its verdict', async () => {
      const exec = owner.client(ExecServiceDefinition);
      const verdicts = {};
      for (const [name, executionId] of Object.entries(ended))
        verdicts[name] = (await exec.getExecution({ executionId })).execution.verdict.replace('VERDICT_', '');

      expect(verdicts).to.deep.equal({
        failed: 'FAILED',
        failedAndChecked: 'FAILED',
        timedOut: 'TIMED_OUT',
        checkFailed: 'CHECK_FAILED',
        rolledBack: 'ROLLED_BACK',
        rollbackFailed: 'ROLLBACK_FAILED',
      });
    });

    it("gives the verdicts to the channel's entries too", async () => {
      const { messages } = await owner.client(ChannelServiceDefinition).listMessages({ channel: 'general' });

      expect(messages.find(({ task }) => task?.changes.length).task.changes[0].verdict).to.equal('VERDICT_SUCCEEDED');
      const pages = await Promise.all(
        (await owner.client(ChannelServiceDefinition).listChannels({})).channels.map(({ id }) =>
          owner.client(ChannelServiceDefinition).listMessages({ channel: id }),
        ),
      );
      const traces = pages
        .flatMap((page) => page.messages)
        .filter(({ execution }) => execution?.id === ended.rolledBack);
      expect(traces.at(-1).execution.verdict).to.equal('VERDICT_ROLLED_BACK');
    });

    it('ends the command that was running as unknown, and does not run it again', async () => {
      const exec = owner.client(ExecServiceDefinition);
      await eventually(async () =>
        expect((await exec.getExecution({ executionId: open.runningId })).execution.state).to.equal(
          'EXECUTION_STATE_UNKNOWN',
        ),
      );

      const { executions } = await exec.listExecutions({ pageSize: 500 });
      expect(executions.filter(({ command }) => command.includes('sleep 300'))).to.have.length(1);
    });

    it('takes up the task whose card was waiting, with the steps that it had made', async () => {
      await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId: open.cardId, approve: true });

      await eventually(async () =>
        expect((await historyOf(owner, 'waiting')).join('\n')).to.match(/Carried on after.*before.*waited/s),
      );
    });

    it('starts the queued task on Resume', async () => {
      await owner.client(ChannelServiceDefinition).controlChannel({ channel: 'paused', control: 'CONTROL_RESUME' });

      await eventually(async () => expect((await historyOf(owner, 'paused')).join('\n')).to.contain('Carried on'));
      expect(model.requests.at(-1).raw).to.contain('Answer after the pause.');
    });

    it('retries the halted rollout', async () => {
      const { approval } = await owner
        .client(ExecServiceDefinition)
        .retryRollout({ requestId: randomUUID(), fleetRunId: open.rolloutId });

      expect(approval.targets.map(({ machineName }) => machineName)).to.have.members(['local', 'web-1']);
    });

    it('resolves the alert that was firing', async () => {
      const { id, secret, alert } = open.hook;
      const { alertHooks } = await owner.client(IntegrationServiceDefinition).listAlertHooks({});
      const body = JSON.stringify({ alerts: [{ ...alert, status: 'resolved' }] });

      const answer = await fetch(alertHooks.find((hook) => hook.id === id).url, {
        method: 'POST',
        headers: { authorization: `Bearer ${secret}` },
        body,
      });

      expect(await answer.json()).to.include({ resolved: 1 });
      expect((await owner.client(IntegrationServiceDefinition).listAlerts({ alertHook: id })).alerts).to.be.empty;
    });

    it('goes on working, with its notes in the prompt and an audit chain that meets its old checkpoint', async () => {
      model.reset();
      await doMainJob(owner, model);

      const request = { checkpoint: Checkpoint.fromJSON(checkpoint) };
      expect(await owner.client(AuditServiceDefinition).verifyChain(request)).to.include({ whole: true });
      expect(model.requests[0].raw).to.contain(inventory.notes[0].text);
    });
  });
}
