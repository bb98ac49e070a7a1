import { expect } from 'chai';
import { cronOf, nextTime } from '../../src/domain/integrations/schedules/cron.ts';

const minute = (time) => time.toISOString().slice(5, 16);

describe("a schedule's times", () => {
  const cases = [
    [
      'keep the hour when the clocks change',
      '0 8 * * *',
      'America/New_York',
      '2027-03-13T00:00Z',
      ['03-13T13:00', '03-14T12:00'],
    ],
    [
      'make up a skipped time',
      '30 2 * * *',
      'Europe/Berlin',
      '2027-03-27T00:00Z',
      ['03-27T01:30', '03-28T01:30', '03-29T00:30'],
    ],
    [
      'pass a repeated time once',
      '30 2 * * *',
      'Europe/Berlin',
      '2027-10-30T00:00Z',
      ['10-30T00:30', '10-31T00:30', '11-01T01:30'],
    ],
    [
      'join a skipped time with the next',
      '30 2,3 * * *',
      'Europe/Berlin',
      '2027-03-28T00:00Z',
      ['03-28T01:30', '03-29T00:30'],
    ],
    [
      'make up a skipped midnight',
      '0 0 * * *',
      'America/Santiago',
      '2027-09-04T12:00Z',
      ['09-05T04:00', '09-06T03:00'],
    ],
    [
      'follow a change of half an hour',
      '15 2 * * *',
      'Australia/Lord_Howe',
      '2027-10-01T00:00Z',
      ['10-01T15:45', '10-02T15:45', '10-03T15:15'],
    ],
    [
      'leave no gap in an hourly one',
      '0 * * * *',
      'Europe/Berlin',
      '2027-10-30T23:30Z',
      ['10-31T00:00', '10-31T01:00', '10-31T02:00'],
    ],
    [
      'take weekdays from the zone',
      '0 8 * * mon',
      'Pacific/Auckland',
      '2027-01-01T00:00Z',
      ['01-03T19:00', '01-10T19:00'],
    ],
  ];
  for (const [behaviour, cron, zone, start, expected] of cases) {
    it(`${behaviour}, from wherever the search starts`, () => {
      const times = expected.map((time) => new Date(`2027-${time}Z`));
      for (
        let fromMs = Date.parse(start);
        fromMs < Number(times.at(-1));
        fromMs += (cron.includes('mon') ? 600 : 25) * 60_000
      ) {
        const wanted = times.find((time) => Number(time) > fromMs);
        expect(minute(nextTime(cron, zone, new Date(fromMs))), new Date(fromMs).toISOString()).to.equal(minute(wanted));
      }
      for (const [at, time] of times.slice(1).entries()) expect(nextTime(cron, zone, times[at])).to.deep.equal(time);
    });
  }

  it('are read as people type them', () => {
    expect(['08:05', ' 0  8 * * MON-THU\r\n', '@Daily'].map(cronOf)).to.deep.equal([
      '5 8 * * *',
      '0 8 * * mon-thu',
      '0 0 * * *',
    ]);
  });

  it('are refused if they would never come, or come every second or at random', () => {
    for (const typed of ['25:00', '0 0 31 2 *', '* * * * * *', '@secondly', 'H 8 * * *', '']) {
      expect(() => cronOf(typed), typed).to.throw('is not a schedule');
    }
  });
});
