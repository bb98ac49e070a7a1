import { type Phrase, phrase, SILENCE } from '@nythronix/kit/common/phrase';
import type { ObservedState, SupervisedWorker } from '@nythronix/proto/chat';
import type { Copy } from './drivers/driver.ts';
import type { WorkerConfig } from './workerConfigs.ts';

const FIRST_BACKOFF_MS = 5000;
const MAX_BACKOFF_MS = 300_000;
/** A copy that has lived this long ends a crash loop. */
const STABLE_MS = 20_000;
/** Four missed heartbeats. */
const TAKEOVER_MS = 20_000;

/** What the supervisor remembers of a worker between cycles. Losing it only resets a back-off. */
export interface History {
  /** The last epoch that it started or found running. */
  ownEpoch?: number;
  /** When it first saw that copy. */
  ownSinceMs?: number;
  /** Failures in a row, under one configuration. */
  failures?: { count: number; reason: Phrase; retryAtMs: number; configHash: string };
}

export interface Situation {
  worker: SupervisedWorker;
  /** What the driver held just before the worker was read. A copy of any other epoch is void, even after a restore. */
  copies: Copy[];
  config: Pick<WorkerConfig, 'hash' | 'isKnown' | 'problem'>;
  history: History;
  nowMs: number;
  /** Since the control plane last failed to answer. */
  sinceOutageMs: number;
  graceMs: number;
}

export interface Decision {
  remove: Copy[];
  /** After the removals, in a new epoch. */
  start: boolean;
  /** Unset when another supervisor answers for the worker. */
  report?: { state: ObservedState; reason: Phrase };
  history: History;
}

/** What to do about one worker. It is pure: time comes in as numbers. */
export function decide(situation: Situation): Decision {
  const { worker, copies, config, history } = situation;
  if (worker.desiredState !== 'DESIRED_STATE_RUNNING') {
    return {
      remove: copies,
      start: false,
      report: { state: 'OBSERVED_STATE_STOPPED', reason: SILENCE },
      history: { ownEpoch: worker.epoch },
    };
  }
  const current = copies.find((copy) => copy.epoch === worker.epoch);
  if (current) return decideOnCopy(situation, current);
  if (isHeldElsewhere(situation)) return { remove: copies, start: false, history: { ownEpoch: history.ownEpoch } };

  const isFreshStart = !worker.epochClaimed && history.ownEpoch !== worker.epoch;
  const isSameLoop = !isFreshStart && history.failures?.configHash === config.hash;
  return startWhenDue(situation, isSameLoop ? history : { ownEpoch: worker.epoch });
}

/** Counts a crash, a hang or a start that failed. The first in a row is tried again at once. */
export function afterFailure(
  { failures, ownEpoch }: History,
  reason: Phrase,
  configHash: string,
  nowMs: number,
): History {
  const count = failures?.configHash === configHash ? failures.count + 1 : 1;
  const waitMs = count === 1 ? 0 : Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (count - 2));
  return { ownEpoch, failures: { count, reason, retryAtMs: nowMs + waitMs, configHash } };
}

function decideOnCopy(situation: Situation, copy: Copy): Decision {
  const { worker, copies, config, history, nowMs, sinceOutageMs, graceMs } = situation;
  const ownEpoch = copy.epoch;
  if (config.isKnown && copy.configHash !== config.hash) return startWhenDue(situation, { ownEpoch });
  // A stop from outside, such as `docker stop`, says nothing of how the next copy will do.
  if (copy.exitReason?.key === 'copy.stopped') return startWhenDue(situation, { ownEpoch });

  const ownSinceMs = (history.ownEpoch === ownEpoch ? history.ownSinceMs : undefined) ?? nowMs;
  // Silence counts only while the supervisor watched and the control plane could have heard.
  const isHung = Math.min(worker.silentMs, sinceOutageMs, nowMs - ownSinceMs) > graceMs;
  const failure = copy.exitReason ?? (isHung ? phrase('copy.silent', { secs: graceMs / 1000 }) : undefined);
  if (failure) return startWhenDue(situation, afterFailure({ ...history, ownEpoch }, failure, config.hash, nowMs));

  const isStable = worker.heardFrom && nowMs - ownSinceMs - worker.silentMs > STABLE_MS;
  return {
    remove: copies.filter((other) => other !== copy),
    start: false,
    report: worker.heardFrom
      ? { state: 'OBSERVED_STATE_RUNNING', reason: config.problem }
      : starting(situation, history),
    history: { ownEpoch, ownSinceMs, failures: isStable ? undefined : history.failures },
  };
}

function isHeldElsewhere({ worker, history, sinceOutageMs, graceMs }: Situation): boolean {
  if (!worker.epochClaimed || history.ownEpoch === worker.epoch) return false;
  if (worker.observedState === 'OBSERVED_STATE_STOPPED') return false;
  // A supervisor that was itself displaced gives a start the whole grace, or two slow ones would void each other for ever.
  const isRivalStarting = !worker.heardFrom && history.ownEpoch !== undefined;
  return Math.min(worker.silentMs, sinceOutageMs) < (isRivalStarting ? graceMs : Math.min(TAKEOVER_MS, graceMs));
}

function startWhenDue(situation: Situation, history: History): Decision {
  const { failures } = history;
  const remove = situation.copies;
  if (!failures || failures.retryAtMs <= situation.nowMs) {
    return { remove, start: true, report: starting(situation, history), history };
  }
  const reason = phrase('copy.keeps_failing', { failure: failures.reason, count: failures.count });
  return { remove, start: false, report: { state: 'OBSERVED_STATE_FAILING', reason }, history };
}

function starting({ config }: Situation, { failures }: History): Decision['report'] {
  return {
    state: 'OBSERVED_STATE_STARTING',
    reason: failures ? phrase('copy.failed', { failure: failures.reason }) : config.problem,
  };
}
