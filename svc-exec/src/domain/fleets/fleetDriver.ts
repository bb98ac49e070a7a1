import { Batcher } from '@nythronix/kit/service/batcher';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Logger } from '@nythronix/kit/client/log';
import type { StoredExecution } from '../../store/executions.ts';
import { findOpenRuns, type FleetRunKey, hasRunningPart, lockFleetRun } from '../../store/fleetRuns.ts';
import type { FleetReads } from './fleetReads.ts';
import type { Rollouts } from './rollouts.ts';

interface Trigger {
  key: FleetRunKey;
  /** Progress is to be shown even though machines are still running. */
  isUrgent: boolean;
}

/** Moves fleet runs on: when one of their executions ends here, and every second for what another replica left. */
export class FleetDriver {
  private readonly database: Database;
  private readonly fleetReads: FleetReads;
  private readonly rollouts: Rollouts;
  private readonly log: Logger;
  /** A burst of ends makes few rounds, and so few revisions. */
  private readonly rounds = new Batcher((triggers: Trigger[]) => this.round(triggers));
  /** Rollouts with a failure that no round has seen yet. */
  private readonly newlyFailed = new Set<string>();

  constructor(database: Database, fleetReads: FleetReads, rollouts: Rollouts, log: Logger) {
    this.database = database;
    this.fleetReads = fleetReads;
    this.rollouts = rollouts;
    this.log = log;
  }

  executionEnded({ organizationId, record }: StoredExecution): void {
    if (!record.fleetRunId) return;
    const hasFailed = record.approvalId !== '' && record.verdict !== 'VERDICT_SUCCEEDED';
    if (hasFailed) this.newlyFailed.add(record.fleetRunId);
    this.nudge({ organizationId, id: record.fleetRunId }, hasFailed);
  }

  async sweep(): Promise<void> {
    for (const key of await findOpenRuns(this.database)) this.nudge(key);
  }

  nudge(key: FleetRunKey, isUrgent = true): void {
    this.rounds
      .add({ key, isUrgent }, key.id)
      .catch((err: unknown) => this.log.warn({ err, fleetRunId: key.id }, 'a fleet run will be taken up again'));
  }

  private async round(triggers: Trigger[]): Promise<void> {
    const { key } = triggers[0]!;
    this.newlyFailed.delete(key.id);
    if (!triggers.some(({ isUrgent }) => isUrgent) && (await hasRunningPart(this.database, key.id))) return;
    const work = await this.database.transaction(async (transaction) => {
      const run = await lockFleetRun(transaction, key);
      if (run?.plan) return { plan: run.plan, ids: await this.rollouts.advance(transaction, run, run.plan) };
      if (run) await this.fleetReads.advance(transaction, run);
      return undefined;
    });
    if (work && (await this.rollouts.launch(work.ids, work.plan, () => this.newlyFailed.has(key.id)))) this.nudge(key);
  }
}
