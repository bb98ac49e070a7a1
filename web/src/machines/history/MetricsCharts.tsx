import { Text } from '@mantine/core';
import type { Metric, Sample } from '@nythronix/kit/common/surveyLines';
import type { HistoryEvent } from '@nythronix/proto/exec';
import { type PointerEvent, type ReactNode, useState } from 'react';
import { formatBytes, formatCount, formatMoment } from '../../i18n/format.ts';
import { wordFor } from '../../i18n/wordFor.ts';
import { Nothing } from '../../ui/Nothing.tsx';
import classes from './history.module.css';
import { toneOfEvent } from './toneOfEvent.ts';
import { kindWords, words } from './words.ts';

const [WIDTH, HEIGHT] = [1000, 100];
/** How near, as a part of the width, the pointer must be to an event. A finger is not precise. */
const NEAR = 0.015;
const MAX_NAMED_EVENTS = 3;

interface Chart {
  title: string;
  lines: { metric: Metric; name?: string }[];
  /** The scale reaches at least this. */
  top: number;
  format: (value: number) => string;
}

const percent = (value: number): string => `${Math.round(value)}%`;
const CHARTS: Chart[] = [
  { title: words.cpu, lines: [{ metric: 'cpuPercent' }], top: 100, format: percent },
  { title: words.memory, lines: [{ metric: 'memoryPercent' }], top: 100, format: percent },
  {
    title: words.disk,
    lines: [
      { metric: 'rootDiskPercent', name: words.root },
      { metric: 'fullestDiskPercent', name: words.fullest },
    ],
    top: 100,
    format: percent,
  },
  { title: words.load, lines: [{ metric: 'load' }], top: 1, format: formatCount },
  {
    title: words.network,
    lines: [
      { metric: 'receivedBytesPerSec', name: words.received },
      { metric: 'sentBytesPerSec', name: words.sent },
    ],
    top: 1000,
    format: (value) => formatBytes(value) + words.perSecond,
  },
];

interface MetricsChartsProps {
  samples: Sample[];
  stepMinutes: number;
  since: Date;
  until: Date;
  events?: HistoryEvent[];
}

/** Five charts on one time axis, with events marked across them. They give the latest values, or those under the pointer. */
export function MetricsCharts({ samples, stepMinutes, since, until, events = [] }: MetricsChartsProps): ReactNode {
  const [pointed, setPointed] = useState<number>();
  if (samples.length === 0) return <Nothing>{words.noMetrics}</Nothing>;

  const spanMs = until.getTime() - since.getTime();
  const stepMs = stepMinutes * 60_000;
  const placeOf = (timeMs: number): number => (timeMs - since.getTime()) / spanMs;
  const xOf = (timeMs: number): number => Math.round(10 * WIDTH * Math.min(1, Math.max(0, placeOf(timeMs)))) / 10;
  const pointedMs = pointed === undefined ? undefined : since.getTime() + pointed * spanMs;
  const shown = pointedMs
    ? samples.find(({ time }) => +time <= pointedMs && pointedMs < +time + stepMs)
    : samples.at(-1);
  const marked = events.filter(({ time }) => time && time >= since);
  const near = marked.filter(({ time }) => pointed !== undefined && Math.abs(placeOf(Number(time)) - pointed) < NEAR);
  const point = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.min(0.9999, Math.max(0, (clientX - left) / width)));
  };

  /** Level for each step, and broken where nothing was recorded. */
  const pathOf = (metric: Metric, top: number): string =>
    samples
      .map(({ time, [metric]: value }, index) => {
        const y = (HEIGHT * (1 - value / top)).toFixed(1);
        const follows = +time - Number(samples[index - 1]?.time) <= stepMs;
        return `${follows ? `V${y}` : `M${xOf(+time)} ${y}`}H${xOf(+time + stepMs)}`;
      })
      .join('');
  const marks = (['neutral', 'bad', 'accent'] as const).map((tone) => {
    const places = new Set(marked.filter((event) => toneOfEvent(event) === tone).map(({ time }) => xOf(Number(time))));
    // There may be hundreds of lesser events, which would bury the lines.
    const d = [...places].map((x) => `M${x} ${HEIGHT}V${tone === 'neutral' ? 0.85 * HEIGHT : 0}`).join('');
    return d && <path key={tone} className={classes.mark} data-mark={tone} d={d} />;
  });

  return (
    <div
      className={classes.charts}
      onPointerMove={point}
      onPointerDown={point}
      onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(undefined)}
    >
      {CHARTS.map(({ title, lines, top, format }) => {
        const peak = Math.max(...lines.flatMap(({ metric }) => samples.map((sample) => sample[metric])));
        const peakText = `${words.peak} ${format(peak)}`;
        return (
          <div key={title}>
            <div className={classes.legend}>
              <b>{title}</b>
              {lines.map(({ metric, name }, index) => (
                <span key={metric} data-key={name && index}>
                  {name} {shown ? format(shown[metric]) : '–'}
                </span>
              ))}
              <span className={classes.peak}>{peakText}</span>
            </div>
            <svg
              viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`${title}: ${peakText}`}
            >
              {marks}
              {lines
                .map(({ metric }, index) => (
                  <path
                    key={metric}
                    className={classes.line}
                    data-line={index}
                    d={pathOf(metric, Math.max(top, peak))}
                  />
                ))
                .reverse()}
              {pointedMs && <path className={classes.cursor} d={`M${xOf(pointedMs)} 0V${HEIGHT}`} />}
            </svg>
          </div>
        );
      })}
      <div className={classes.axis}>
        <span>{formatMoment(since)}</span>
        <span>{formatMoment(until)}</span>
      </div>
      <Text size="xs" c="dimmed" className={classes.readout}>
        {pointedMs ? (
          [
            formatMoment(new Date(pointedMs)),
            ...near.slice(0, MAX_NAMED_EVENTS).map(nameOf),
            ...(near.length > MAX_NAMED_EVENTS ? [words.andMore(near.length - MAX_NAMED_EVENTS)] : []),
          ].join(' · ')
        ) : (
          <>
            {marked.length > 0 && (
              <>
                <span data-key="accent">{words.changes}</span> <span data-key="bad">{words.failures}</span>{' '}
                <span data-key="neutral">{words.otherEvents}</span>{' '}
              </>
            )}
            {stepMinutes > 1 && words.peaksOf(stepMinutes)}
          </>
        )}
      </Text>
    </div>
  );
}

function nameOf({ kind, subject, change }: HistoryEvent): string {
  return `${wordFor(kindWords, kind)} ${(change?.fileEdit?.path ?? change?.command ?? subject).slice(0, 60)}`;
}
