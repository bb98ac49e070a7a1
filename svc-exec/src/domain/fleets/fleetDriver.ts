import { Batcher } from '@nythronix/kit/service/batcher';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Logger } from '@nythronix/kit/client/log';
import type { StoredExecution } from '../../store/executions.ts';
import { findOpenRuns, type FleetRunKey, hasRunningPart, lockFleetRun } from '../../store/fleetRuns.ts';
import type { FleetReads } from './fleetReads.ts';
import type { Rollouts } from './rollouts.ts';

/** Why a run is looked at again. */
interface Nudge {
  /** Progress is to be shown even though machines are still running. */
  isUrgent: boolean;
  hasFailure: boolean;
}

/** Moves fleet runs on: when one of their executions ends here, and every second for what another replica left. */
export class FleetDriver {
  private readonly database: Database;
  private readonly fleetReads: FleetReads;
  private readonly rollouts: Rollouts;
  private readonly log: Logger;
  private readonly driving = new Map<string, Batcher<Nudge>>();

  constructor(database: Database, fleetReads: FleetReads, rollouts: Rollouts, log: Logger) {
    this.database = database;
    this.fleetReads = fleetReads;
    this.rollouts = rollouts;
    this.log = log;
  }

  executionEnded({ organizationId, record }: StoredExecution): void {
    const hasFailure = record.approvalId !== '' && record.verdict !== 'VERDICT_SUCCEEDED';
    if (record.fleetRunId) this.nudge({ organizationId, id: record.fleetRunId }, { isUrgent: hasFailure, hasFailure });
  }

  async sweep(): Promise<void> {
    for (const key of await findOpenRuns(this.database)) this.nudge(key);
  }

  /** A burst of ends makes few rounds, and so few revisions. */
  nudge(key: FleetRunKey, { isUrgent = true, hasFailure = false } = {}): void {
    const rounds = this.driving.get(key.id) ?? new Batcher((nudges: Nudge[]) => this.round(key, nudges));
    this.driving.set(key.id, rounds);
    void rounds
      .add({ isUrgent, hasFailure })
      .finally(() => rounds.isIdle && this.driving.get(key.id) === rounds && this.driving.delete(key.id));
  }

  private async round(key: FleetRunKey, nudges: Nudge[]): Promise<void> {
    try {
      if (nudges.some(({ isUrgent }) => isUrgent) || !(await hasRunningPart(this.database, key.id)))
        await this.advance(key);
    } catch (err) {
      this.log.warn({ err, fleetRunId: key.id }, 'a fleet run will be taken up again');
    }
  }

  private async advance(key: FleetRunKey): Promise<void> {
    const hasNewFailure = (): boolean => this.driving.get(key.id)!.waiting.some(({ hasFailure }) => hasFailure);
    const work = await this.database.transaction(async (transaction) => {
      const run = await lockFleetRun(transaction, key);
      if (run?.plan) return { plan: run.plan, ids: await this.rollouts.advance(transaction, run, run.plan) };
      if (run) await this.fleetReads.advance(transaction, run);
      return undefined;
    });
    if (work && (await this.rollouts.launch(work.ids, work.plan, hasNewFailure))) this.nudge(key);
  }
}
