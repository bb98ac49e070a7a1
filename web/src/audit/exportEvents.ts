import { Checkpoint, Event, type EventFilter } from '@nythronix/proto/audit';
import Papa from 'papaparse';
import { api, NO_TIME_LIMIT } from '../api/api.ts';
import { download } from '../ui/download.ts';

/** Papa's own pattern misses a formula that has a line break in it. */
const FORMULA_START = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
/** Without it Excel reads UTF-8 as its local code page. */
const BYTE_ORDER_MARK = '\uFEFF';

const COLUMNS: Record<string, (event: Event) => unknown> = {
  sequence: (event) => event.sequence,
  time: (event) => event.time?.toISOString(),
  action: (event) => event.action,
  'actor.kind': (event) => event.actor?.kind,
  'actor.name': (event) => event.actor?.name,
  subjectId: (event) => event.subjectId,
  channelId: (event) => event.channelId,
  machineId: (event) => event.machineId,
  details: (event) => JSON.stringify(event.details),
  hash: (event) => event.hash,
};

function csvLine(cells: unknown[]): string {
  return `${Papa.unparse([cells], { escapeFormulae: FORMULA_START })}\r\n`;
}

/** The same files as `nyx audit export` writes. */
const FORMATS = {
  jsonl: { head: '', line: (event: Event) => `${JSON.stringify(Event.toJSON(event))}\n` },
  csv: {
    head: BYTE_ORDER_MARK + csvLine(Object.keys(COLUMNS)),
    line: (event: Event) => csvLine(Object.values(COLUMNS).map((cell) => cell(event))),
  },
};

export async function exportEvents(filter: EventFilter, format: keyof typeof FORMATS): Promise<void> {
  const { head, line } = FORMATS[format];
  const parts: BlobPart[] = [head];
  for await (const { events } of api.audit.exportEvents({ filter }, NO_TIME_LIMIT)) {
    parts.push(new Blob(events.map(line))); // The browser may keep a Blob on disk.
  }
  download(`audit.${format}`, parts);
}

export async function exportCheckpoint(): Promise<void> {
  const { checkpoint } = await api.audit.createCheckpoint({});
  if (checkpoint) download('audit-checkpoint.json', [JSON.stringify(Checkpoint.toJSON(checkpoint))]);
}
