import { existsSync } from 'node:fs';
import type { RecordedEvent } from '@nythronix/kit/common/surveyLines';
import type { Records } from './records.ts';

const DPKG_LOG = '/var/log/dpkg.log';
const DNF_LOG = '/var/log/dnf.rpm.log';
const RPM_DATABASES = ['/var/lib/rpm', '/usr/lib/sysimage/rpm'];
const DNF_KINDS: Record<string, RecordedEvent['kind']> = {
  Installed: 'package_installed',
  Upgrade: 'package_updated',
  Downgrade: 'package_updated',
  Erase: 'package_removed',
};

/** apt works through dpkg, so dpkg's log has both. rpm's database has what is installed now, by whatever tool. */
export async function readPackages(records: Records): Promise<void> {
  const hasRpm = RPM_DATABASES.some((path) => existsSync(path));
  if (existsSync(DPKG_LOG) || !hasRpm) {
    const lines = await logLines(records, DPKG_LOG, '^.{19} (install|upgrade|remove|purge) ');
    records.add('packages', dpkgEvents(lines));
    const [oldest] = lines;
    if (oldest && existsSync(`${DPKG_LOG}.2.gz`) && dpkgTime(oldest) > records.period.since)
      records.miss('packages', 'begins', dpkgTime(oldest).toISOString());
  }
  if (!hasRpm) return;
  const logged = existsSync(DNF_LOG) ? await logLines(records, DNF_LOG, ' SUBDEBUG [A-Za-z]+: ') : [];
  const installed = await records.linesOf(
    'packages',
    `rpm -qa --qf '%{INSTALLTIME} %{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\\n'`,
  );
  records.add('packages', rpmEvents(logged, installed));
}

export function dpkgEvents(lines: string[]): RecordedEvent[] {
  const events: RecordedEvent[] = [];
  const latestActions = new Map<string, string>();
  for (const line of lines) {
    const [, , action = '', fullName = '', before = '', after = ''] = line.split(' ');
    const event = { time: dpkgTime(line), subject: fullName.replace(/:.*/, '') };
    if (action === 'install') events.push({ ...event, kind: 'package_installed', detail: after });
    else if (action === 'upgrade') events.push({ ...event, kind: 'package_updated', detail: `${before} → ${after}` });
    else if (latestActions.get(fullName) !== 'remove')
      events.push({ ...event, kind: 'package_removed', detail: before });
    latestActions.set(fullName, action);
  }
  return events;
}

export function rpmEvents(dnfLines: string[], installedLines: string[]): RecordedEvent[] {
  const events: RecordedEvent[] = [];
  const logged = new Set<string>();
  for (const line of dnfLines) {
    const [time = '', , action = '', fullName = ''] = line.split(/:? /);
    const { subject, detail } = splitRpmName(fullName);
    const kind = DNF_KINDS[action];
    if (kind) {
      events.push({ time: new Date(time), kind, subject, detail });
      logged.add(`${subject} ${detail}`);
    } else if (action === 'Upgraded' || action === 'Downgraded') {
      // The old version is logged after the new one.
      const update = events.findLast((event) => event.subject === subject && event.kind === 'package_updated');
      if (update && !update.detail.includes('→')) update.detail = `${detail} → ${update.detail}`;
    }
  }
  for (const line of installedLines) {
    const [secs, fullName = ''] = line.split(' ');
    const { subject, detail } = splitRpmName(fullName);
    if (!logged.has(`${subject} ${detail}`))
      events.push({ time: new Date(Number(secs) * 1000), kind: 'package_installed', subject, detail });
  }
  return events;
}

/** From the log and the one that it was last rotated to, oldest first. */
function logLines(records: Records, path: string, pattern: string): Promise<string[]> {
  const paths = existsSync(`${path}.1`) ? `${path}.1 ${path}` : path;
  return records.linesOf('packages', `grep -ahE '${pattern}' ${paths}`);
}

/** dpkg writes the machine's local time. */
function dpkgTime(line: string): Date {
  return new Date(line.slice(0, 19).replace(' ', 'T'));
}

function splitRpmName(fullName: string): Pick<RecordedEvent, 'subject' | 'detail'> {
  const [, subject = fullName, detail = ''] = /^(.+)-(?:\d+:)?([^-]+-[^-]+)\.[^.]+$/.exec(fullName) ?? [];
  return { subject, detail };
}
