import { dirname } from 'node:path';
import type { RecordedEvent } from '@nythronix/kit/common/surveyLines';
import { isWithin, type Records, unixSecs } from './records.ts';

const SAME_CHANGE_MS = 2000;

/** By the time of the inode's change, which `mv`, `chmod` and a package's install move, and `touch` can't set back. */
export async function readChangedFiles(records: Records): Promise<void> {
  const command = `find /etc -newerct @${unixSecs(records.period.since)} -printf '%C@ %y %p\\0'`;
  const events = (await records.linesOf('files', command, '\0')).flatMap((line): RecordedEvent | [] => {
    const [, secs, type, subject] = /^(\S+) (.) (.*)$/s.exec(line) ?? [];
    const kind = type === 'd' ? 'folder_changed' : 'file_changed';
    return subject ? { time: new Date(Number(secs) * 1000), kind, subject, detail: '' } : [];
  });
  const folders = new Map(events.filter(({ kind }) => kind === 'folder_changed').map((one) => [one.subject, one]));
  const explained = new Set<RecordedEvent>();
  for (const event of events) {
    const folder = folders.get(dirname(event.subject));
    if (folder && isWithin(SAME_CHANGE_MS, folder, event)) explained.add(folder);
  }
  records.add(
    'files',
    events.filter((event) => !explained.has(event)),
  );
}
