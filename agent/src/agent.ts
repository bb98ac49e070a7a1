import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import { pause, type Running } from '@nythronix/kit/client/running';
import { type Clock, systemClock } from '@nythronix/kit/common/clock';
import { openSystem } from './confinement/openSystem.ts';
import { Executions } from './executions/executions.ts';
import { Journal } from './executions/journal.ts';
import { createPerformer } from './executions/perform.ts';
import { StepLogs } from './executions/stepLog.ts';
import { Supervisors } from './executions/supervisor.ts';
import { MetricsRecorder } from './history/metricsRecorder.ts';
import { enrol } from './link/enrol.ts';
import { connect, ping } from './link/gateway.ts';
import { holdLink } from './link/holdLink.ts';
import { storedIdentity } from './link/identity.ts';
import { linkStatus } from './link/linkStatus.ts';
import { prepare } from './prepare.ts';
import type { AgentSettings } from './settings.ts';
import { findAccount } from './system/account.ts';
import { ask } from './system/ask.ts';
import { gatherFacts } from './system/facts.ts';
import { Upgrader } from './upgrade/upgrader.ts';

const ROLLBACK_WAIT_MS = 60_000;

export async function startAgent(settings: AgentSettings, log: Logger, clock: Clock = systemClock): Promise<Running> {
  const folder = settings.NYX_AGENT_DIR;
  const readsOnly = settings.NYX_READS_ONLY;
  await prepare(settings);
  const status = linkStatus(settings, log);
  status.notConnected('It has just started.');

  const account = await findAccount();
  const { confiner } = await openSystem(account, settings, log);
  const facts = await gatherFacts(account, { readsOnly, ...confiner.facts });
  const journal = await Journal.open(join(folder, 'journal'), log);
  const stepLogs = await StepLogs.open(join(folder, 'journal', 'steps'), log);

  const onAbsent = (reason: string): void => {
    log.warn({ reason }, 'cannot enrol yet');
    status.notConnected(reason);
  };
  const identity = (await storedIdentity(folder)) ?? (await enrol(settings, onAbsent));
  const supervisors = new Supervisors(account, log);
  if (!readsOnly) supervisors.startSpare();
  const metrics = new MetricsRecorder(join(folder, 'metrics'), clock, log);
  const dial = (): GatewayConnection => connect(settings, identity);
  const upgrader: Upgrader = new Upgrader({
    settings,
    connect: dial,
    countRunning: () => executions.runningCount,
    log,
  });
  const performer = createPerformer({
    upgrader,
    clock,
    supervisors,
    confiner,
    metrics,
    readsOnly,
    protectedPaths: await everySpelling([folder, ...settings.NYX_PROTECTED_PATHS]),
    ping: (signal) => ping(settings, identity, signal),
  });
  const executions = new Executions({ performer, journal, stepLogs, log });
  const link = holdLink({
    connect: dial,
    facts: { ...facts, capabilities: upgrader.capabilities },
    executions,
    status,
    log,
  });
  log.info({ user: account.name, readsOnly }, 'commands run as this user');

  return {
    async stop() {
      await waitForRollbacks(executions.stop()); // The link is still up, to report what this ends.
      supervisors.close();
      metrics.stop();
      await link.stop();
      await journal.close();
      status.notConnected('It was stopped.');
    },
  };
}

/**
 * A rollback outlives the agent, and may itself be waiting for the agent to restart, so the wait is limited.
 * It would not outlive the machine, so a shutdown is held up until it has ended.
 */
async function waitForRollbacks(ended: Promise<void>): Promise<void> {
  const hasEnded = await Promise.race([ended.then(() => true), pause(ROLLBACK_WAIT_MS)]);
  if (!hasEnded && (await ask(['systemctl', 'is-system-running'])).trim() === 'stopping') await ended;
}

/** Each path as it was given, and with its symlinks resolved. */
async function everySpelling(paths: string[]): Promise<string[]> {
  const given = paths.map((path) => resolve(path));
  const real = await Promise.all(given.map((path) => realpath(path).catch(() => path)));
  return [...new Set([...given, ...real])];
}
