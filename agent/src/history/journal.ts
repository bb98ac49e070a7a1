// Only root's and the kernel's entries are read, because any user can write one that looks like theirs.
import type { RecordedEvent, RecordGap } from '@nythronix/kit/common/surveyLines';
import { isWithin, type Records, unixSecs } from './records.ts';

const MAX_ENTRIES = 3000;
/** From systemd's catalogue. They are the same in every version and language. */
const MESSAGE_IDS = {
  started: '39f53479d3a045ac8e11786248231fbf',
  stopped: '9d1aaa27d60140bd96365438aad20286',
  reloaded: '7b05ebc668384222baa8881179cfda54',
  failed: 'd9b373ed55a64feb8242e02dbe79a49c',
  shutdown: '98268866d1d54a499c4e98921d93bc40',
};
/** A start this soon after a boot is a part of it, and one this soon after a stop is a restart. */
const SOON_MS = 120_000;
/** These come and go with every login. */
const SESSION_UNIT = /^(user|user-runtime-dir|sshd?)@/;

type Entry = Partial<Record<string, string>>;

/** Gives the SSH logins, for the caller to join with those that wtmp has. */
export async function readJournal(records: Records): Promise<RecordedEvent[]> {
  const firstLines = await records.linesOf('journal', 'journalctl --system -o short-unix | head -n 2');
  const first = firstLines.find((line) => /^\d/.test(line));
  if (!first) {
    if (!records.findings.gaps.some(({ source }) => source === 'journal'))
      records.miss('journal', 'missing', 'journalctl');
    return [];
  }
  const begins = new Date(parseFloat(first) * 1000);
  if (begins > records.period.since) records.miss('journal', 'begins', begins.toISOString());

  const ids = Object.values(MESSAGE_IDS).map((id) => `MESSAGE_ID=${id}`);
  const [units, kernel, ssh] = await Promise.all([
    entriesOf(records, 'units', `_UID=0 ${ids.join(' ')}`),
    entriesOf(records, 'oom', '_TRANSPORT=kernel PRIORITY=3', 'Killed process'),
    entriesOf(records, 'ssh', '_UID=0 SYSLOG_IDENTIFIER=sshd SYSLOG_IDENTIFIER=sshd-session', 'Accepted '),
  ]);
  records.add('units', unitEvents(units));
  records.add('oom', matching(kernel, 'oom_kill', /Killed process (?<detail>\d+) \((?<subject>.*?)\)/));
  return matching(ssh, 'login', /^Accepted \S+ for (?<subject>\S+) from (?<detail>\S+)/);
}

/** Oldest first. */
async function entriesOf(records: Records, source: RecordGap['source'], match: string, text = '{'): Promise<Entry[]> {
  const { since, until } = records.period;
  const lines = await records.linesOf(
    source,
    `journalctl --system -q -r -o json --output-fields=MESSAGE,MESSAGE_ID,UNIT,UNIT_RESULT,JOB_RESULT ` +
      `--since @${unixSecs(since)} --until @${unixSecs(until) + 1} ${match} | grep -F '${text}' | head -n ${MAX_ENTRIES}`,
  );
  const entries = lines.toReversed().map(entryOf);
  if (lines.length === MAX_ENTRIES) records.miss(source, 'too_many', timeOf(entries[0]!).toISOString());
  return entries;
}

/** Redaction may have left the line no longer JSON, so its text fields are picked out one by one. */
function entryOf(line: string): Entry {
  return Object.fromEntries(
    [...line.matchAll(/"(\w+)" ?: ?"((?:[^"\\]|\\.)*)"/g)].map(([, name, text]) => [name, text]),
  );
}

function unitEvents(entries: Entry[]): RecordedEvent[] {
  const events: RecordedEvent[] = [];
  const latest = new Map<string, RecordedEvent>();
  const endingBoots = new Set<string | undefined>();
  for (const entry of entries) {
    const { MESSAGE_ID: id, UNIT: subject = '', UNIT_RESULT: detail = '', _BOOT_ID: boot } = entry;
    if (id === MESSAGE_IDS.shutdown) endingBoots.add(boot);
    const isBooting = Number(entry['__MONOTONIC_TIMESTAMP']) < SOON_MS * 1000;
    const isRoutine = isBooting || endingBoots.has(boot) || !subject.endsWith('.service') || SESSION_UNIT.test(subject);
    const event = { time: timeOf(entry), subject, detail };
    const add = (kind: RecordedEvent['kind']): void => {
      events.push({ ...event, kind });
      latest.set(subject, events.at(-1)!);
    };
    if (id === MESSAGE_IDS.failed && subject) add('unit_failed');
    if (isRoutine || (entry['JOB_RESULT'] ?? 'done') !== 'done') continue;
    if (id === MESSAGE_IDS.stopped) add('unit_stopped');
    if (id === MESSAGE_IDS.reloaded) add('unit_reloaded');
    if (id !== MESSAGE_IDS.started) continue;
    const before = latest.get(subject);
    if (before?.kind === 'unit_stopped' && isWithin(SOON_MS, before, event)) before.kind = 'unit_restarted';
    // A timer's job says "Finished".
    else if (entry['MESSAGE']?.startsWith('Started')) add('unit_started');
  }
  return events;
}

function matching(entries: Entry[], kind: RecordedEvent['kind'], pattern: RegExp): RecordedEvent[] {
  return entries.flatMap((entry) => {
    const { subject, detail = '' } = pattern.exec(entry['MESSAGE'] ?? '')?.groups ?? {};
    return subject ? { time: timeOf(entry), kind, subject, detail } : [];
  });
}

function timeOf(entry: Entry): Date {
  return new Date(Number(entry['__REALTIME_TIMESTAMP'] ?? 0) / 1000);
}
