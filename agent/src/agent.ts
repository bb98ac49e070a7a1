import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Logger } from '@nythronix/kit/client/log';
import type { Running } from '@nythronix/kit/client/running';
import { openSystem } from './confinement/openSystem.ts';
import { Executions } from './executions/executions.ts';
import { Journal } from './executions/journal.ts';
import { createPerformer } from './executions/perform.ts';
import { enrol } from './link/enrol.ts';
import { connect, ping } from './link/gateway.ts';
import { holdLink } from './link/holdLink.ts';
import { storedIdentity } from './link/identity.ts';
import { linkStatus } from './link/linkStatus.ts';
import { prepare } from './prepare.ts';
import type { AgentSettings } from './settings.ts';
import { findAccount } from './system/account.ts';
import { gatherFacts } from './system/facts.ts';

export async function startAgent(settings: AgentSettings, log: Logger): Promise<Running> {
  const folder = settings.NYX_AGENT_DIR;
  const readsOnly = settings.NYX_READS_ONLY;
  await prepare(settings);
  const status = linkStatus(settings);
  status.notConnected('It has just started.');

  const account = await findAccount();
  const { runner, confiner } = await openSystem(account, settings, log);
  const facts = await gatherFacts(account, { readsOnly, ...confiner.facts });
  const journal = await Journal.open(join(folder, 'journal'), log);

  const onAbsent = (reason: string): void => {
    log.warn({ reason }, 'cannot enrol yet');
    status.notConnected(reason);
  };
  const identity = (await storedIdentity(folder)) ?? (await enrol(settings, onAbsent));
  const perform = createPerformer({
    runner,
    confiner,
    readsOnly,
    protectedPaths: await everySpelling([folder, ...settings.NYX_PROTECTED_PATHS]),
    ping: (signal) => ping(settings, identity, signal),
  });
  const executions = new Executions({ perform, journal, log });
  const link = holdLink({ connect: () => connect(settings, identity), facts, executions, status, log });
  log.info({ user: account.name, readsOnly }, 'commands run as this user');

  return {
    async stop() {
      await executions.stop(); // The link is still up, to report what this ends.
      await link.stop();
      await journal.close();
      status.notConnected('It was stopped.');
    },
  };
}

/** Each path as it was given, and with its symlinks resolved. */
async function everySpelling(paths: string[]): Promise<string[]> {
  const given = paths.map((path) => resolve(path));
  const real = await Promise.all(given.map((path) => realpath(path).catch(() => path)));
  return [...new Set([...given, ...real])];
}
