// What an agent answers to a survey. It is lines of tab-separated fields, so that redaction or masking spoils one field at most.
import type { HistoryEventKind, MetricsPoint } from '@nythronix/proto/exec';

const MAX_FIELD_LENGTH = 300;

export const EVENT_KINDS = [
  'package_installed',
  'package_updated',
  'package_removed',
  'unit_started',
  'unit_stopped',
  'unit_restarted',
  'unit_reloaded',
  'unit_failed',
  'boot',
  'oom_kill',
  'login',
  'file_changed',
  'folder_changed',
] as const;
export const SOURCES = ['packages', 'units', 'oom', 'ssh', 'logins', 'files', 'journal'] as const;
export const GAP_CAUSES = ['denied', 'missing', 'policy', 'failed', 'too_many', 'begins'] as const;

export interface RecordedEvent {
  time: Date;
  kind: (typeof EVENT_KINDS)[number];
  subject: string;
  detail: string;
}

export interface RecordGap {
  source: (typeof SOURCES)[number];
  cause: (typeof GAP_CAUSES)[number];
  /** A program's message, or the time before which nothing is known. */
  detail: string;
}

export interface Findings {
  events: RecordedEvent[];
  gaps: RecordGap[];
}

export const METRICS = [
  'cpuPercent',
  'memoryPercent',
  'rootDiskPercent',
  'fullestDiskPercent',
  'load',
  'receivedBytesPerSec',
  'sentBytesPerSec',
] as const;
export type Metric = (typeof METRICS)[number];
export type Sample = MetricsPoint & { time: Date };

export function eventKindOf({ kind }: RecordedEvent): HistoryEventKind {
  return `HISTORY_EVENT_KIND_${kind.toUpperCase() as Uppercase<typeof kind>}`;
}

export function formatFindings({ events, gaps }: Findings): string {
  return [
    ...gaps.map(({ source, cause, detail }) => lineOf(['unseen', source, cause, detail])),
    ...events.map(({ time, kind, subject, detail }) => lineOf([time.toISOString(), kind, subject, detail])),
  ].join('');
}

/** Lines that it does not know are left out. */
export function parseFindings(text: string): Findings {
  const findings: Findings = { events: [], gaps: [] };
  for (const [first = '', second = '', third = '', detail = ''] of rowsOf(text)) {
    const time = timeOf(first);
    if (time && isOneOf(EVENT_KINDS, second)) findings.events.push({ time, kind: second, subject: third, detail });
    else if (isOneOf(SOURCES, second) && isOneOf(GAP_CAUSES, third))
      findings.gaps.push({ source: second, cause: third, detail });
  }
  return findings;
}

export function formatSamples(samples: Sample[]): string {
  const rows = samples.map((sample) => [
    `${sample.time.toISOString().slice(0, 16)}Z`,
    ...METRICS.map((metric) => String(Number(sample[metric].toFixed(metric.endsWith('Sec') ? 0 : 2)))),
  ]);
  return [['time', ...METRICS], ...rows].map(lineOf).join('');
}

export function parseSamples(text: string): Sample[] {
  return rowsOf(text).flatMap(([first = '', ...fields]) => {
    const [time, values] = [timeOf(first), fields.map(Number)];
    return time && values.length === METRICS.length && values.every(Number.isFinite) ? sampleOf(time, values) : [];
  });
}

/** `values` are in the order of METRICS. */
export function sampleOf(time: Date, values: number[]): Sample {
  return { time, ...Object.fromEntries(METRICS.map((metric, index) => [metric, values[index]])) } as Sample;
}

/** One sample for each step that has any, with its highest values, so that no spike is averaged away. */
export function peaksOf(samples: Sample[], stepMinutes: number): Sample[] {
  const stepMs = stepMinutes * 60_000;
  const peaks = new Map<number, Sample>();
  for (const sample of samples) {
    const startMs = Math.floor(sample.time.getTime() / stepMs) * stepMs;
    const values = METRICS.map((metric) => Math.max(sample[metric], peaks.get(startMs)?.[metric] ?? 0));
    peaks.set(startMs, sampleOf(new Date(startMs), values));
  }
  return [...peaks.values()];
}

/** A file's name may hold a tab or a line break, and must not pass for a line of its own. */
function lineOf(fields: string[]): string {
  return `${fields.map((field) => field.replace(/\p{Cc}/gu, '?')).join('\t')}\n`;
}

function rowsOf(text: string): string[][] {
  return text.split('\n').map((line) => line.split('\t').map((field) => field.slice(0, MAX_FIELD_LENGTH)));
}

function timeOf(text: string): Date | undefined {
  const time = new Date(text);
  return /^\d{4}-.*Z$/.test(text) && time.getTime() >= 0 ? time : undefined;
}

function isOneOf<Known extends string>(known: readonly Known[], text: string): text is Known {
  return known.includes(text as Known);
}
