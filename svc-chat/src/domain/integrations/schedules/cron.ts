import { invalid, phraseOf } from '@nythronix/kit/common/errors';
import { CronExpressionParser } from 'cron-parser';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const SHORTHANDS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
]);

/** Five cron fields, from those, a shorthand or a time of day. */
export function cronOf(typed: string): string {
  const text = typed.trim().replace(/\s+/g, ' ').toLowerCase();
  const [, hour, minute] = /^(\d{1,2}):(\d\d)$/.exec(text) ?? [];
  const cron = hour ? `${Number(minute)} ${Number(hour)} * * *` : (SHORTHANDS.get(text) ?? text);
  try {
    if (cron.split(' ').length !== 5) throw invalid('schedule.invalid/fields');
    // The parser would pick another random value at each reading.
    if (/(^|[ ,])h/.test(cron)) throw invalid('schedule.invalid/hashed');
    CronExpressionParser.parse(cron, { tz: 'UTC' }).next();
    return cron;
  } catch (error) {
    throw invalid('schedule.invalid', { typed: typed.trim(), cause: phraseOf(error) });
  }
}

/**
 * A schedule that names its hours fires once for each time on the wall clock: at its first passing when the clocks go
 * back, and as much later as they jumped when they skip it. One for every hour follows real time.
 */
export function nextTime(cron: string, timeZone: string, after: Date): Date {
  const everyHour = CronExpressionParser.parse(cron, { tz: timeZone, currentDate: after });
  if (everyHour.fields.hour.values.length === 24) return everyHour.next().toDate();

  // The parser's own handling of these changes depends on where it starts, so it only sees wall clocks, as UTC.
  const offsetAt = offsetReader(timeZone);
  const afterMs = after.getTime();
  const earliestWallMs = afterMs + Math.min(offsetAt(afterMs), offsetAt(afterMs - DAY_MS));
  const wallTimes = CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: new Date(earliestWallMs) });
  for (;;) {
    const wallMs = wallTimes.next().getTime();
    const [before, later] = [offsetAt(wallMs - DAY_MS), offsetAt(wallMs + DAY_MS)];
    const timeMs = wallMs - ([before, later].find((offset) => offsetAt(wallMs - offset) === offset) ?? before);
    if (timeMs > afterMs) return new Date(timeMs);
  }
}

/** How many milliseconds the zone is ahead of UTC at a moment. */
function offsetReader(timeZone: string): (timeMs: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (timeMs) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(timeMs)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}
