import { uptime } from 'node:os';
import type { RecordedEvent } from '@nythronix/kit/common/surveyLines';
import { isWithin, type Records } from './records.ts';

const WTMP_LINE = /^(\S+)\s+(?:system boot|\S+)\s+(\S*?)\s*(\d{4}-\d\d-\d\dT\S+)/;
const SAME_LOGIN_MS = 5000;
const SAME_BOOT_MS = 120_000;

/** wtmp has boots, and logins that got a terminal. The journal has those of SSH, with a terminal or without. */
export async function readLoginsAndBoots(records: Records, fromJournal: Promise<RecordedEvent[]>): Promise<void> {
  const [lines, sshLogins] = await Promise.all([records.linesOf('logins', 'last -w --time-format iso'), fromJournal]);
  const { since } = records.period;
  const logged = lines.flatMap((line): RecordedEvent | [] => {
    const [, user = '', from = '', text] = WTMP_LINE.exec(line) ?? [];
    // The last line says when the file begins.
    if (!text || / begins /.test(line) || new Date(text) < since) return [];
    const time = new Date(text);
    return user === 'reboot'
      ? { time, kind: 'boot', subject: '', detail: from }
      : { time, kind: 'login', subject: user, detail: from };
  });
  const latestBoot: RecordedEvent = {
    time: new Date(Math.round(Date.now() / 1000 - uptime()) * 1000),
    kind: 'boot',
    subject: '',
    detail: '',
  };
  const isNew = (event: RecordedEvent, withinMs: number): boolean =>
    !logged.some((one) => one.kind === event.kind && one.subject === event.subject && isWithin(withinMs, one, event));
  records.add('logins', [
    ...logged,
    ...sshLogins.filter((login) => isNew(login, SAME_LOGIN_MS)),
    ...(isNew(latestBoot, SAME_BOOT_MS) ? [latestBoot] : []),
  ]);
}
