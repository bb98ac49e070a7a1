import type { AlertRow } from '../../../store/integrations/alerts.ts';
import type { Report } from './parseAlerts.ts';

/** A sender that gives no start time may never resolve anything. After this much silence, its alert is a new one. */
const SILENCE_MS = 3_600_000;
/** The members of an Alertmanager cluster can each deliver a copy, out of order. */
const LATE_COPY_MS = 120_000;

export type Verdict = 'fires' | 'repeats' | 'resolves' | 'stale';

/** What a report means, given the latest alert with its identity. */
export function judgeReport(report: Report, latest: AlertRow | undefined, now: Date): Verdict {
  if (!latest) return report.isResolved ? 'resolves' : 'fires';
  const quietMs = now.getTime() - latest.reportTime.getTime();
  const laterByMs = report.startTime && report.startTime.getTime() - Number(latest.alert.startTime);

  if (latest.state === 'firing') {
    if (report.isResolved) return laterByMs !== undefined && laterByMs < 0 ? 'stale' : 'resolves';
    if (laterByMs === undefined) return quietMs > SILENCE_MS ? 'fires' : 'repeats';
    return laterByMs > 0 ? 'fires' : 'repeats';
  }
  const isLateCopy = laterByMs !== undefined && laterByMs <= 0 && quietMs < LATE_COPY_MS;
  return report.isResolved || isLateCopy ? 'stale' : 'fires';
}
