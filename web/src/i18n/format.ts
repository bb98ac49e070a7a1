import { language } from './language.ts';

const clock = new Intl.DateTimeFormat(language, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(language, { dateStyle: 'long' });
const moment = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
const utcDay = new Intl.DateTimeFormat(language, { day: 'numeric', month: 'short', timeZone: 'UTC' });
const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto', style: 'short' });
const count = new Intl.NumberFormat(language);

const TIME_UNITS = [
  { unit: 'day', ms: 86_400_000 },
  { unit: 'hour', ms: 3_600_000 },
  { unit: 'minute', ms: 60_000 },
  { unit: 'second', ms: 1000 },
] as const;

export function formatClock(time: Date): string {
  return clock.format(time);
}

export function formatDay(time: Date): string {
  return day.format(time);
}

/** Takes YYYY-MM-DD. */
export function formatUtcDay(isoDay: string): string {
  return utcDay.format(new Date(isoDay));
}

export function formatMoment(time: Date): string {
  return moment.format(time);
}

export function formatCount(value: number): string {
  return count.format(value);
}

export function formatRelative(time: Date, nowMs: number): string {
  const aheadMs = time.getTime() - nowMs;
  const scale = TIME_UNITS.find(({ ms }) => Math.abs(aheadMs) >= Math.max(ms, 60_000));
  return scale ? relative.format(Math.round(aheadMs / scale.ms), scale.unit) : relative.format(0, 'second');
}

export function formatDuration(durationMs: number): string {
  const scale = TIME_UNITS.find(({ ms }) => durationMs >= ms) ?? { unit: 'millisecond', ms: 1 };
  return formatMeasure(durationMs / scale.ms, scale.unit);
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1e6) return formatMeasure(bytes / 1e6, 'megabyte');
  return bytes >= 1e3 ? formatMeasure(bytes / 1e3, 'kilobyte') : formatMeasure(bytes, 'byte');
}

function formatMeasure(value: number, unit: string): string {
  const measure = value.toLocaleString(language, { style: 'unit', unit, maximumFractionDigits: value < 10 ? 1 : 0 });
  return measure.replace(' ', '\u00A0'); // A line must not end between a number and its unit.
}
