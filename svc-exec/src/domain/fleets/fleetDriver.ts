import type { Database } from '@nythronix/kit/service/store/database';
import type { Logger } from '@nythronix/kit/client/log';
import type { StoredExecution } from '../../store/executions.ts';
import { findOpenRuns, type FleetRunKey, hasRunningPart, lockFleetRun } from '../../store/fleetRuns.ts';
import type { FleetReads } from './fleetReads.ts';
import type { Rollouts } from './rollouts.ts';

/** What has happened to a run since its round began. */
interface News {
  isDue: boolean;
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
  private readonly driving = new Map<string, News>();

  constructor(database: Database, fleetReads: FleetReads, rollouts: Rollouts, log: Logger) {
    this.database = database;
    this.fleetReads = fleetReads;
    this.rollouts = rollouts;
    this.log = log;
  }

  executionEnded({ organizationId, record, succeeded }: StoredExecution): void {
    const hasFailure = record.approvalId !== '' && !succeeded;
    if (record.fleetRunId) this.nudge({ organizationId, id: record.fleetRunId }, { isUrgent: hasFailure, hasFailure });
  }

  async sweep(): Promise<void> {
    for (const key of await findOpenRuns(this.database.manager)) this.nudge(key);
  }

  /** A burst of ends makes few rounds, and so few revisions. */
  nudge(key: FleetRunKey, { isUrgent = true, hasFailure = false } = {}): void {
    const known = this.driving.get(key.id);
    const news = known ?? { isDue: true, isUrgent, hasFailure };
    news.isDue = true;
    news.isUrgent ||= isUrgent;
    news.hasFailure ||= hasFailure;
    if (known) return;
    this.driving.set(key.id, news);
    void this.drive(key, news);
  }

  private async drive(key: FleetRunKey, news: News): Promise<void> {
    try {
      while (news.isDue) {
        const { isUrgent } = news;
        news.isDue = news.isUrgent = news.hasFailure = false;
        if (isUrgent || !(await hasRunningPart(this.database.manager, key.id))) await this.round(key, news);
      }
    } catch (err) {
      this.log.warn({ err, fleetRunId: key.id }, 'a fleet run will be taken up again');
    } finally {
      this.driving.delete(key.id);
    }
  }

  private async round(key: FleetRunKey, news: News): Promise<void> {
    const work = await this.database.transaction(async (transaction) => {
      const run = await lockFleetRun(transaction.manager, key);
      if (run?.plan) return { plan: run.plan, ids: await this.rollouts.advance(transaction, run, run.plan) };
      if (run) await this.fleetReads.advance(transaction, run);
      return undefined;
    });
    if (work && (await this.rollouts.launch(work.ids, work.plan, () => news.hasFailure))) this.nudge(key);
  }
}
