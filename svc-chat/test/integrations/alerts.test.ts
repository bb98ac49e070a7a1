import { expect } from 'chai';
import { judgeReport } from '../../src/domain/integrations/alerts/judgeReport.ts';
import { MAX_ALERTS, parseAlerts } from '../../src/domain/integrations/alerts/parseAlerts.ts';

const parse = (json) => parseAlerts(Buffer.from(JSON.stringify(json)));
const identityOf = (json) => parse(json)[0].identity;

describe("reading a webhook's body", () => {
  it('masks passwords in every field, also those that only their name gives away', () => {
    const [report] = parse({
      name: 'Cannot reach postgres://app:hunter2@db/shop',
      summary: `${'x '.repeat(990)}password=hunter2hunter2hunter2`,
      url: 'https://ci.example.com/job?token=hunter2',
      labels: { api_key: 'hunter2', host: 'web-1' },
      basic_auth_pass: 'hunter2',
      request: { headers: { password: 'hunter2' } },
    });
    expect(JSON.stringify(report)).not.to.include('hunt');
    expect(report.labels).to.deep.equal({ api_key: '[REDACTED:secret]', host: 'web-1' });
  });

  const senders = {
    "Grafana's legacy webhook": (id, isUp) => ({
      ruleId: id,
      state: isUp ? 'ok' : 'alerting',
      title: isUp ? '[OK] Disk' : '[Alerting] Disk',
      evalMatches: isUp ? [] : [{ metric: 'used', value: 97 }],
      tags: { host: 'web-1' },
    }),
    'Uptime Kuma': (id, isUp) => ({
      heartbeat: { monitorID: id, status: isUp ? 1 : 0, msg: isUp ? '200 - OK' : 'timeout' },
      monitor: { id, name: 'Disk', url: 'https://web-1/health?key=tulip', hostname: null, basic_auth_pass: 'tulip' },
      msg: isUp ? '[Disk] [Up]' : '[Disk] [Down]',
    }),
  };
  for (const [sender, body] of Object.entries(senders)) {
    it(`tells down from up, and one check from another, for ${sender}`, () => {
      const [down, up, other] = parse([body(1, false), body(1, true), body(2, false)]);
      expect([down.isResolved, up.isResolved, down.name, down.labels.host]).to.eql([false, true, 'Disk', 'web-1']);
      expect(up.identity).to.equal(down.identity).and.not.equal(other.identity);
      expect(JSON.stringify(down)).not.to.include('tulip');
    });
  }

  it("takes each of Grafana's alerts by its own status", () => {
    const alert = {
      status: 'firing',
      labels: { alertname: 'High load', grafana_folder: 'Hosts' },
      annotations: { description: 'Load is 9.' },
      startsAt: '2027-01-05T10:00:00+03:00',
      endsAt: '0001-01-01T00:00:00Z',
      generatorURL: 'https://grafana.example.com/alerting/1/view',
      fingerprint: 'a1',
      dashboardURL: '',
      values: null,
    };
    const resolved = { ...alert, status: 'resolved', fingerprint: 'b2', values: { B: 0.5 } };
    const [first, second] = parse({
      version: '1',
      status: 'firing',
      title: '[FIRING:1]',
      orgId: 1,
      alerts: [alert, resolved],
    });
    expect(first).to.include({
      name: 'High load',
      summary: 'Load is 9.',
      url: alert.generatorURL,
      isResolved: false,
      endTime: undefined,
    });
    expect(first.startTime).to.deep.equal(new Date('2027-01-05T07:00Z'));
    expect(second.isResolved).to.equal(true);
    expect(second.annotations.values).to.include('0.5');
    expect(second.identity).not.to.equal(first.identity);
  });

  it('reads plain JSON in any letter case and common encoding, and keeps the fields that it does not know', () => {
    const text = '\ufeff{\r\n"Title": " Backup failed ", "Level": "high", "Host": "db-1", "exit_code": 2\r\n}\r\n';
    for (const encoding of ['utf8', 'utf16le']) {
      const expected = {
        name: 'Backup failed',
        severity: 'high',
        labels: { Host: 'db-1' },
        annotations: { exit_code: '2' },
      };
      expect(parseAlerts(Buffer.from(text, encoding))[0]).to.deep.include(expected);
    }
  });

  it('tells plain alerts apart by name and place, not by wording', () => {
    const disk = { name: 'Disk full', host: 'web-1', message: '97%' };
    expect(identityOf({ status: 'OK', message: '40%', host: 'web-1', name: 'Disk full' })).to.equal(identityOf(disk));
    expect(identityOf({ ...disk, host: 'web-2' })).not.to.equal(identityOf(disk));
    expect(identityOf({ job: 'a' })).not.to.equal(identityOf({ job: 'b' }));
  });

  it('leaves nothing invisible, and bounds what it keeps', () => {
    const labels = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`label${at}`, 'я'.repeat(900)]));
    const [report] = parse({ name: 'a\u202e\u001b\nb\u{e0041}\ud800', summary: '😀'.repeat(50_000), labels });
    expect(report.name).to.equal('a b\ufffd');
    expect(report.summary.isWellFormed()).to.equal(true);
    expect(JSON.stringify(report)).to.have.length.below(10_000).and.include('left out');
    expect(parseAlerts(Buffer.from(`{"deep": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`))).to.have.length(1);
  });

  it('names the cause of a refusal', () => {
    expect(() => parseAlerts(Buffer.alloc(0))).to.throw('not JSON');
    for (const json of [{}, null, 'text', [{ name: 'A' }, 5]])
      expect(() => parse(json)).to.throw('must be a JSON object');
    expect(() => parse(Array.from({ length: MAX_ALERTS + 1 }, () => ({ name: 'A' })))).to.throw(`up to ${MAX_ALERTS}`);
  });
});

describe('a report of a known alert', () => {
  const at = (minutes) => new Date(Date.UTC(2027, 0, 1, 0, minutes));
  // The known alert started at minute 0, and was last reported at minute 10.
  const cases = [
    ['repeats it hours later', 'firing', { startTime: at(0) }, 250, 'repeats'],
    ['fires anew with a later start', 'firing', { startTime: at(11) }, 12, 'fires'],
    ['repeats it with no start time', 'firing', {}, 60, 'repeats'],
    ['fires anew with no start time after a silence', 'firing', {}, 80, 'fires'],
    ['resolves it', 'firing', { isResolved: true, startTime: at(0) }, 12, 'resolves'],
    ['does not resolve it for an earlier firing', 'firing', { isResolved: true, startTime: at(-5) }, 12, 'stale'],
    ['does not resolve it twice', 'resolved', { isResolved: true }, 12, 'stale'],
    ['does not reopen it by a late copy', 'resolved', { startTime: at(0) }, 11, 'stale'],
    ['reopens it if it still fires later', 'resolved', { startTime: at(0) }, 20, 'fires'],
    ['reopens it at once with no start time', 'resolved', {}, 10, 'fires'],
  ];
  for (const [behaviour, state, report, now, verdict] of cases) {
    it(behaviour, () => {
      expect(judgeReport(report, { state, reportTime: at(10), alert: { startTime: at(0) } }, at(now))).to.equal(
        verdict,
      );
    });
  }
});
