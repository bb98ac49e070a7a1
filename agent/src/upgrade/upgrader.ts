import { once } from 'node:events';
import { join } from 'node:path';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import type { Logger } from '@nythronix/kit/client/log';
import { pause } from '@nythronix/kit/client/running';
import { hasCode, messageOf } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { compareVersions, UPGRADE_ALLOWED_CAPABILITY, UPGRADE_CAPABILITY } from '@nythronix/kit/common/upgrades';
import type { AgentUpgrade } from '@nythronix/proto/approval';
import { Outcome } from '@nythronix/proto/exec';
import manifest from '../../package.json' with { type: 'json' };
import { CANCELLED_EARLY, type End, LOST, refusal } from '../executions/end.ts';
import type { StepEnd, StepLog } from '../executions/stepLog.ts';
import { type ChangeTools, type Controls, StepRunner } from '../executions/stepRunner.ts';
import { Supervisors } from '../executions/supervisor.ts';
import { limitMsOf } from '../executions/timeLimit.ts';
import type { AgentSettings } from '../settings.ts';
import { PROGRAM, PROGRAM_FILE } from './places.ts';
import { stage, unstage } from './stage.ts';
import { SWITCH_SCRIPT, WENT_BACK_EXIT_CODE } from './switchScript.ts';

const ROOT = { name: 'root', home: '/root', cwd: '/', groups: [] };
const POLL_MS = 200;

interface Dependencies {
  settings: Pick<AgentSettings, 'NYX_REMOTE_UPGRADES' | 'NYX_READS_ONLY'>;
  connect(): GatewayConnection;
  /** How many executions are running. An upgrade is one of them. */
  countRunning(): number;
  log: Logger;
}

/** Replaces this agent. The switch is a step in the log, so whichever version runs after it reports the end. */
export class Upgrader {
  readonly #dependencies: Dependencies;
  #isBusy = false;
  #isSwitching = false;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  get capabilities(): string[] {
    return this.#isAllowed ? [UPGRADE_CAPABILITY, UPGRADE_ALLOWED_CAPABILITY] : [UPGRADE_CAPABILITY];
  }

  /** A restart would cut short whatever began now. */
  get isSwitching(): boolean {
    return this.#isSwitching;
  }

  /** Undefined if the agent is stopping, and its next start must finish it. */
  async run(upgrade: AgentUpgrade, log: StepLog, tools: ChangeTools, controls: Controls): Promise<End | undefined> {
    const isResumed = log.isRecovered;
    const early = isResumed ? undefined : this.#earlyEnd(upgrade);
    if (early) return early;

    const supervisors = new Supervisors(ROOT, this.#dependencies.log);
    supervisors.close(); // No spare root shell is left waiting.
    const runner = new StepRunner(log, { ...tools, supervisors }, controls);
    this.#isBusy = true;
    try {
      const unprepared = isResumed ? undefined : await this.#prepare(upgrade, limitMsOf(log.change), controls);
      if (unprepared) return unprepared;
      this.#isSwitching = true;
      // No signal ends it: it is also the way back.
      const switched = isResumed
        ? runner.earlierEnd('command', [])
        : runner.start('command', SWITCH_SCRIPT, controls.output, []);
      const end = await Promise.race([switched, once(controls.stopping, 'abort').then(() => undefined)]);
      if (controls.stopping.aborted) return undefined;
      if (end) return { outcome: outcomeOf(upgrade, end) };
      if (this.#isAllowed) await unstage();
      // A broken disk can lose the entry of a switch, so the version must agree that there was none.
      return manifest.version === upgrade.version ? LOST : neverStarted();
    } finally {
      this.#isBusy = this.#isSwitching = false;
    }
  }

  /** Only an agent that the install script put under systemd has a way to restart, and so to go back. */
  get #isAllowed(): boolean {
    const { NYX_REMOTE_UPGRADES: isWanted, NYX_READS_ONLY: readsOnly } = this.#dependencies.settings;
    const isInstalled = process.argv[1] === join(PROGRAM, PROGRAM_FILE) && 'INVOCATION_ID' in process.env;
    return isWanted && !readsOnly && isInstalled;
  }

  #earlyEnd({ version }: AgentUpgrade): End | undefined {
    if (!this.#isAllowed) return refusal('upgrade.not_allowed', phrase('upgrade.not_allowed'));
    if (this.#isBusy) return refusal('machine.busy', phrase('upgrade.under_way'));
    const order = compareVersions(version, manifest.version);
    if (order < 0) return refusal('upgrade.older', phrase('upgrade.older', { version, current: manifest.version }));
    return order === 0 ? { outcome: Outcome.create({ cause: 'upgrade.not_needed' }) } : undefined;
  }

  /** Undefined once the new version is staged, and nothing else is running. */
  async #prepare(upgrade: AgentUpgrade, limitMs: number, { cancelled, stopping }: Controls): Promise<End | undefined> {
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), limitMs);
    const signal = AbortSignal.any([cancelled, stopping, overdue.signal]);
    const connection = this.#dependencies.connect();
    let isStaged = false;
    try {
      await stage(upgrade, connection, signal);
      isStaged = true;
      while (this.#dependencies.countRunning() > 1 && !signal.aborted) await pause(POLL_MS, signal);
      signal.throwIfAborted();
      return undefined;
    } catch (error) {
      await unstage();
      if (cancelled.aborted) return CANCELLED_EARLY;
      if (stopping.aborted) return neverStarted();
      if (isStaged) return refusal('machine.busy', phrase('upgrade.still_busy', { secs: limitMs / 1000 }));
      if (hasCode(error, 'upgrade.checksum')) return refusal('upgrade.checksum', phrase('upgrade.checksum'));
      const why = phrase('upgrade.not_prepared', { version: upgrade.version, cause: messageOf(error) });
      return refusal('upgrade.not_prepared', why);
    } finally {
      clearTimeout(timer);
      connection.close();
    }
  }
}

function neverStarted(): End {
  return refusal('machine.agent_stopped', phrase('agent.never_started'));
}

/** The version that runs this code is the surest sign of how the switch went. */
function outcomeOf({ version }: AgentUpgrade, { exitCode, exitUnknown, durationMs }: StepEnd): Outcome {
  const isNew = manifest.version === version;
  if (isNew && exitCode === 0) return Outcome.create({ durationMs, cause: 'upgrade.done' });
  if (isNew || !(exitUnknown || exitCode === WENT_BACK_EXIT_CODE)) {
    return Outcome.create({ exitCode: exitCode || 1, durationMs, cause: 'upgrade.not_switched' });
  }
  return Outcome.create({
    exitCode: 1,
    durationMs,
    cause: exitUnknown ? 'upgrade.interrupted' : 'upgrade.went_back',
    guardSteps: [{ kind: 'GUARD_STEP_KIND_ROLLBACK', passed: true, attempts: 1 }],
  });
}
