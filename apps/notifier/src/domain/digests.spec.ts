import { addDays, DAY_MS } from '@crowsnest/utils';
import { describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { changeDigest, findLatestDigest } from './digests';
import { selectBatch } from './pacing';

function buildChannel(text, since = '2020-01-01T00:00:00.000Z') {
  const [day, time, timeZone] = text.split(' ');
  return { kind: 'slack', isEnabled: true, digest: { schedule: { day, time, timeZone }, since } };
}

describe('findLatestDigest', () => {
  it.each([
    ['friday 09:00 Europe/Berlin', '2026-03-27T08:00Z', '2026-03-27T08:00'],
    ['friday 09:00 Europe/Berlin', '2026-04-03T06:59Z', '2026-03-27T08:00'],
    ['friday 09:00 Europe/Berlin', '2026-04-03T07:00Z', '2026-04-03T07:00'],
    ['monday 09:00 Pacific/Auckland', '2026-01-04T20:00Z', '2026-01-04T20:00'],
    ['sunday 23:00 America/Los_Angeles', '2026-01-05T07:00Z', '2026-01-05T07:00'],
    ['monday 09:00 Asia/Kathmandu', '2026-01-06T00:00Z', '2026-01-05T03:15'],
    // The clocks skip this time.
    ['sunday 02:30 America/New_York', '2026-03-08T12:00Z', '2026-03-08T07:30'],
    // The clocks show this time twice.
    ['sunday 01:30 America/New_York', '2026-11-01T05:30Z', '2026-11-01T05:30'],
    ['sunday 01:30 America/New_York', '2026-11-01T06:45Z', '2026-11-01T05:30'],
  ])('finds %s at %s', (schedule, now, dueAt) => {
    expect(findLatestDigest(buildChannel(schedule), new Date(now)).dueAt).toBe(`${dueAt}:00.000Z`);
  });

  it.each([
    'monday 00:30 Europe/London',
    'friday 19:30 America/New_York',
    'monday 10:30 Australia/Sydney',
    'sunday 00:00 UTC',
  ])('covers every day of a year once, after it is over, for %s', (schedule) => {
    const digests = range(53).map((week) =>
      findLatestDigest(buildChannel(schedule), new Date(Date.parse('2026-01-07') + week * 7 * DAY_MS)),
    );
    expect(digests.slice(1).map(({ from }) => from)).toEqual(digests.slice(0, -1).map(({ to }) => addDays(to, 1)));
    for (const { to, dueAt } of digests) expect([addDays(to, 1), addDays(to, 2)]).toContain(dueAt.slice(0, 10));
  });

  it('finds none from before the schedule was set, or for a channel that is off', () => {
    const channel = buildChannel('friday 09:00 UTC', '2026-01-02T09:01:00.000Z');
    expect(findLatestDigest(channel, new Date('2026-01-09T08:59Z'))).toBeUndefined();
    expect(findLatestDigest(channel, new Date('2026-01-09T09:00Z'))).toMatchObject({
      from: '2026-01-02',
      to: '2026-01-08',
    });
    expect(findLatestDigest({ ...channel, isEnabled: false }, new Date('2026-01-09T09:00Z'))).toBeUndefined();
  });
});

describe('changeDigest', () => {
  const channel = buildChannel('friday 09:00 UTC');
  const { schedule } = channel.digest;
  const NOW = '2026-01-01T00:00:00.000Z';

  it('keeps a digest due if the same schedule is set again', () => {
    expect(changeDigest(channel, {}, NOW)).toEqual(channel.digest);
    expect(changeDigest(channel, { digest: { ...schedule } }, NOW)).toEqual(channel.digest);
  });

  it('starts again for a new schedule, and for a channel that was off', () => {
    expect(changeDigest(channel, { digest: { ...schedule, time: '08:00' } }, NOW).since).toBe(NOW);
    expect(changeDigest({ ...channel, isEnabled: false }, {}, NOW).since).toBe(NOW);
  });

  it('refuses a schedule for PagerDuty', () => {
    expect(() => changeDigest({ kind: 'pagerduty' }, { digest: schedule }, NOW)).toThrow('not for a pagerduty channel');
  });
});

it('a digest is never part of a summary', () => {
  const [digest, broke] = [{ notice: { digest: {} } }, { notice: {} }];
  expect(selectBatch([digest, broke, broke, broke, broke])).toEqual([digest]);
  expect(selectBatch([broke, digest, broke])).toEqual([broke, broke]);
});
