import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@nythronix/e2e/eventually';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { formatFindings, parseFindings, sampleOf } from '@nythronix/kit/common/surveyLines';
import { expect } from 'chai';
import { readChangedFiles } from '../src/history/files.ts';
import { readJournal } from '../src/history/journal.ts';
import { readLoginsAndBoots } from '../src/history/logins.ts';
import { loadSamples, SLOTS, storeSample } from '../src/history/metricsFile.ts';
import { MetricsRecorder } from '../src/history/metricsRecorder.ts';
import { dpkgEvents, rpmEvents } from '../src/history/packages.ts';
import { Records } from '../src/history/records.ts';

const at = (secs) => new Date(secs * 1000);
const brief = (events) => events.map(({ kind, subject, detail }) => `${kind} ${subject} ${detail}`.trim());

/** Records on a machine whose programs print these texts, by a word of their command. */
function recordsWith(printed, stderr = '') {
  const read = async (command, output) => {
    output.stdout.write(Buffer.from(Object.entries(printed).find(([word]) => command.includes(word))?.[1] ?? ''));
    output.stderr.write(Buffer.from(stderr));
    return { exitCode: stderr ? 1 : 0 };
  };
  return new Records({ since: at(1000), until: at(9000) }, read, new AbortController().signal);
}

function journalOf(...entries) {
  const lines = entries.map(([secs, fields]) =>
    JSON.stringify({ __REALTIME_TIMESTAMP: `${secs}000000`, __MONOTONIC_TIMESTAMP: '900000000', ...fields }),
  );
  return `${lines.reverse().join('\n')}\n`;
}

describe("reading a machine's records", () => {
  it("reads dpkg's log, and counts a purge after a removal once", () => {
    const lines = [
      'install jq:amd64 <none> 1.6-2',
      'upgrade nginx:amd64 1.22.0-1 1.22.1-9',
      'remove jq:amd64 1.6-2 <none>',
      'purge jq:amd64 1.6-2 <none>',
    ];
    const events = dpkgEvents(lines.map((line) => `2030-01-31 08:00:00 ${line}`));
    expect(brief(events)).to.deep.equal([
      'package_installed jq 1.6-2',
      'package_updated nginx 1.22.0-1 → 1.22.1-9',
      'package_removed jq 1.6-2',
    ]);
    expect(events[0].time).to.deep.equal(new Date(2030, 0, 31, 8));
  });

  it("joins dnf's log with rpm's database", () => {
    const logged = [
      'Upgrade: openssl-libs-1:3.0.7-27.el9.x86_64',
      'Upgraded: openssl-libs-1:3.0.7-24.el9.x86_64',
      'Erase: jq-1.6-16.el9.x86_64',
    ];
    const events = rpmEvents(
      logged.map((line) => `2030-01-31T11:00:00+0300 SUBDEBUG ${line}`),
      ['1896076800 openssl-libs-3.0.7-27.el9.x86_64', '1896076900 by-hand-2.0-1.noarch'],
    );
    expect(brief(events)).to.deep.equal([
      'package_updated openssl-libs 3.0.7-24.el9 → 3.0.7-27.el9',
      'package_removed jq 1.6-16.el9',
      'package_installed by-hand 2.0-1',
    ]);
    expect(events[0].time.toISOString()).to.equal('2030-01-31T08:00:00.000Z');
  });

  it('tells restarts, failures and OOM kills from routine, and says where the journal begins', async () => {
    const started = { MESSAGE_ID: '39f53479d3a045ac8e11786248231fbf', MESSAGE: 'Started it.' };
    const stopped = { MESSAGE_ID: '9d1aaa27d60140bd96365438aad20286' };
    const records = recordsWith({
      'short-unix': '1500.000000 host kernel: Linux version\n',
      'MESSAGE_ID=': journalOf(
        [2000, { ...started, UNIT: 'cron.service', __MONOTONIC_TIMESTAMP: '5000000' }],
        [3000, { ...stopped, UNIT: 'nginx.service' }],
        [3001, { ...started, UNIT: 'nginx.service' }],
        [3100, { ...started, UNIT: 'logrotate.service', MESSAGE: 'Finished it.' }],
        [3200, { ...started, UNIT: 'user@1000.service' }],
        [4000, { MESSAGE_ID: 'd9b373ed55a64feb8242e02dbe79a49c', UNIT: 'shop.service', UNIT_RESULT: 'oom-kill' }],
        [5000, { MESSAGE_ID: '98268866d1d54a499c4e98921d93bc40' }],
        [5001, { ...stopped, UNIT: 'nginx.service' }],
      ),
      kernel: journalOf([3999, { MESSAGE: 'Memory cgroup out of memory: Killed process 812 (java) total-vm:9kB' }]),
    });
    await readJournal(records);
    expect(brief(records.findings.events)).to.deep.equal([
      'unit_failed shop.service oom-kill',
      'unit_restarted nginx.service',
      'oom_kill java 812',
    ]);
    expect(records.findings.gaps).to.deep.equal([
      { source: 'journal', cause: 'begins', detail: at(1500).toISOString() },
    ]);
  });

  it('says that the journal is closed to it, and not that it is empty', async () => {
    const records = recordsWith({}, 'No journal files were opened due to insufficient permissions.\n');
    await readJournal(records);
    expect(records.findings.gaps.map(({ cause }) => cause)).to.deep.equal(['denied']);
  });

  it('counts a login that both wtmp and the journal have once', async () => {
    const records = recordsWith({
      last: `ada      pts/0        192.0.2.7        1970-01-01T01:00:01+00:00   still logged in
root     tty1                          1970-01-01T00:50:00+00:00 - 1970-01-01T00:55:00+00:00  (00:05)
reboot   system boot  6.1.0-18-amd64   1970-01-01T00:40:00+00:00   still running

wtmp begins 1970-01-01T00:30:00+00:00
`,
    });
    const login = (secs, subject) => ({ time: at(secs), kind: 'login', subject, detail: '192.0.2.7' });
    await readLoginsAndBoots(records, Promise.resolve([login(3600, 'ada'), login(4000, 'deploy')]));
    expect(brief(records.findings.events)).to.deep.equal([
      'login deploy 192.0.2.7',
      'login ada 192.0.2.7',
      'login root',
      'boot  6.1.0-18-amd64',
    ]);
  });

  it('names a folder only if no file explains its change, and keeps an odd name to one line', async () => {
    const found = ['2000.5 d /etc/a', '2000.5 f /etc/a/x\n1970-01-01T01:00:00Z\tboot', '3000.0 d /etc/emptied'];
    const records = recordsWith({ find: `${found.join('\0')}\0` });
    await readChangedFiles(records);
    expect(brief(parseFindings(formatFindings(records.findings)).events)).to.deep.equal([
      'folder_changed /etc/emptied',
      'file_changed /etc/a/x?1970-01-01T01:00:00Z?boot',
    ]);
  });

  it('keeps the newest of many events, and says from when', async () => {
    const records = recordsWith({ find: Array.from({ length: 500 }, (_, n) => `${2001 + n} f /etc/${n}\0`).join('') });
    await readChangedFiles(records);
    expect(records.findings.events).to.have.length(400);
    expect(records.findings.gaps).to.deep.equal([
      { source: 'files', cause: 'too_many', detail: at(2101).toISOString() },
    ]);
  });
});

describe('the metrics file', () => {
  const minute = (count) => new Date((30_000_000 + count) * 60_000);
  const store = (path, count) => storeSample(path, sampleOf(minute(count), [count, 2, 3, 4, 5, 6, 7]));

  it('keeps 48 hours at one size, and mends a file that was cut short', async () => {
    const path = join(temporaryFolder(), 'metrics');
    writeFileSync(path, 'cut short');
    expect(await loadSamples(path, minute(0))).to.deep.equal([]);
    for (const count of [0, 1, 2, SLOTS]) {
      await store(path, count);
      expect(statSync(path).size).to.equal(90 * 1024);
    }
    const samples = await loadSamples(path, minute(SLOTS + 2));
    expect(samples.map(({ cpuPercent }) => cpuPercent)).to.deep.equal([2, SLOTS]);
  });

  it('gets a sample of this machine when a minute ends', async () => {
    const path = join(temporaryFolder(), 'metrics');
    const shiftMs = minute(1).getTime() - 100 - Date.now();
    const recorder = new MetricsRecorder(path, { now: () => new Date(Date.now() + shiftMs) }, console);
    const sample = await eventually(async () => (await loadSamples(path, minute(1)))[0] ?? false);
    recorder.stop();
    expect(sample.time).to.deep.equal(minute(0));
    expect(sample.cpuPercent).to.be.within(0, 100);
    expect(sample.memoryPercent).to.be.above(0).and.below(100);
    expect(sample.rootDiskPercent).to.be.above(0).and.at.most(sample.fullestDiskPercent);
  });
});
