import { formatFindings } from '@nythronix/kit/common/surveyLines';
import type { Survey } from '@nythronix/proto/exec';
import type { Sink } from '../system/readPipe.ts';
import { readChangedFiles } from './files.ts';
import { readJournal } from './journal.ts';
import { readLoginsAndBoots } from './logins.ts';
import { readPackages } from './packages.ts';
import { type ConfinedRead, newestFirst, Records } from './records.ts';

/** Reads the machine's own records through ordinary reads, and keeps nothing. */
export async function writeHistory(
  survey: Survey,
  read: ConfinedRead,
  output: Sink,
  signal: AbortSignal,
): Promise<void> {
  const { sinceTime: since = new Date(0), untilTime: until = new Date() } = survey;
  const records = new Records({ since, until }, read, signal);
  await Promise.all([
    readPackages(records),
    readLoginsAndBoots(records, readJournal(records)),
    readChangedFiles(records),
  ]);
  const { events, gaps } = records.findings;
  output.write(Buffer.from(formatFindings({ gaps, events: newestFirst(events.toReversed()) })));
}
