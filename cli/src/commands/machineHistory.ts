import { randomUUID } from 'node:crypto';
import { diffOf, eventText, gapTexts, kindText } from '@nythronix/kit/common/historyText';
import { GetHistoryResponse, GetMetricsResponse, HistoryServiceDefinition } from '@nythronix/proto/exec';
import type { Command } from 'commander';
import { count, moment } from '../arguments.ts';
import type { Cli } from '../cli.ts';
import { indented, inert, oneLine, table, timeText } from '../display/text.ts';

const ROWS_FOR_A_PERSON = 48;
/** Longer than the server waits for a silent agent, after which it still gives the approved changes. */
const PATIENT = { timeoutMs: 60_000 };

interface Options {
  since?: Date;
  until?: Date;
}

export function addHistoryCommands(group: Command, cli: Cli): void {
  const history = cli.lazyClient(HistoryServiceDefinition);
  const withPeriod = (name: string): Command =>
    group
      .command(name)
      .option('--since <time>', 'a time, or how long ago, such as 2h (default: a day before the end)', moment)
      .option('--until <time>', 'a time, or how long ago (default: now)', moment);

  withPeriod('history <machine>')
    .description('Show what changed on a machine, or on those that a selector such as role=web matches')
    .option('--diff', 'also print the diff of each edit')
    .action(async (target: string, { since, until, diff = false }: Options & { diff?: boolean }) => {
      const isSelector = /[=*]/.test(target);
      const answer = await history().getHistory(
        {
          requestId: randomUUID(),
          ...(isSelector ? { selector: target } : { machine: target }),
          period: { sinceTime: since, untilTime: until },
        },
        PATIENT,
      );
      cli.print(GetHistoryResponse, answer, () => historyText(answer, { isSelector, diff }));
    });

  withPeriod('metrics <machine>')
    .description("Show a machine's CPU, memory, disk, load and network, from the last 48 hours")
    .option(
      '--points <count>',
      `join minutes into this many rows (default: ${ROWS_FOR_A_PERSON}; none with --json)`,
      count,
    )
    .action(async (machine: string, { since, until, points }: Options & { points?: number }) => {
      const answer = await history().getMetrics(
        {
          requestId: randomUUID(),
          machine,
          period: { sinceTime: since, untilTime: until },
          maxPoints: points ?? (cli.isJson ? 0 : ROWS_FOR_A_PERSON),
        },
        PATIENT,
      );
      cli.print(GetMetricsResponse, answer, metricsText);
    });
}

function historyText(
  { events, gaps }: GetHistoryResponse,
  { isSelector, diff }: Record<'isSelector' | 'diff', boolean>,
): string {
  const widthOf = (texts: string[]): number => Math.max(0, ...texts.map((text) => text.length));
  const [kindWidth, nameWidth] = [widthOf(events.map(kindText)), widthOf(events.map((one) => one.machineName))];
  const lines = events.flatMap((event) => {
    const place = isSelector ? [event.machineName.padEnd(nameWidth)] : [];
    const line = [
      timeText(event.time),
      ...place,
      kindText(event).padEnd(kindWidth),
      oneLine(eventText(event), 200),
    ].join('  ');
    const changed = diff && event.change && diffOf(event.change);
    return changed ? [line, indented(inert(changed.trimEnd()), '    ')] : [line];
  });
  const unseen = gapTexts(gaps).map((text) => `  ${inert(text)}`);
  return [
    ...(lines.length > 0 ? lines : ['No events were found.']),
    ...(unseen.length > 0 ? ['', 'Not seen:', ...unseen] : []),
  ].join('\n');
}

function metricsText({ points, stepMinutes }: GetMetricsResponse): string {
  if (points.length === 0) return 'The agent recorded nothing in this period.';
  const percent = (value: number): string => `${Math.round(value)}%`;
  const rows = table(points, {
    time: (row) => timeText(row.time),
    cpu: (row) => percent(row.cpuPercent),
    memory: (row) => percent(row.memoryPercent),
    'root disk': (row) => percent(row.rootDiskPercent),
    'fullest disk': (row) => percent(row.fullestDiskPercent),
    load: (row) => row.load.toFixed(2),
    'in kB/s': (row) => (row.receivedBytesPerSec / 1000).toFixed(1),
    'out kB/s': (row) => (row.sentBytesPerSec / 1000).toFixed(1),
  });
  return stepMinutes > 1 ? `${rows}\nEach row has the highest values of ${stepMinutes} minutes.` : rows;
}
