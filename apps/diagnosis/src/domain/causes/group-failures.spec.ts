import { HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { describe, expect, it } from 'vitest';
import { chunk, uniqBy } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import fc from 'fast-check';
import { groupFailures, MAX_REPORTS } from './group-failures';
import { presentCause } from './present-cause';

const at = (minute) => new Date(Date.UTC(2026, 0, 1) + minute * MINUTE_MS).toISOString();

/** What version `ticketVersion` of the ticket `name` says. It failed at the minute `failed`. */
function report(name, failed, { status = 'red', ended, ticketVersion = 1, team = null } = {}) {
  const times = { firstFailedAt: at(failed), lastFailedAt: at(failed), ...(ended && { endedAt: at(ended) }) };
  const fields = { priority: 'normal', isSnoozed: false, failureIds: [], runs: [], diagnosisId: `of ${name}` };
  return { ticketVersion, member: { ticketId: name, repo: `acme/${name}`, team, status, ...times, ...fields } };
}
const recovery = (name, failed, ended, fields) =>
  report(name, failed, { status: 'recovered', ended, ticketVersion: 2, ...fields });

/** Applies each batch as the service does, and returns every cause. */
function group(batches, minRepos = 3) {
  const causes = new Map();
  let snapshot = { signature: 'host:mirror.example', waiting: [], causes: [], records: new Map() };
  for (const batch of batches) {
    for (let reports = batch, isSettled = false; !isSettled; reports = []) {
      const newCause = { id: `cause ${causes.size + 1}`, originalTitle: 'The mirror' };
      const result = groupFailures(snapshot, reports, {
        settings: { minRepos, windowMs: 6 * HOUR_MS },
        newCause,
        now: at(9_000),
      });
      const { waiting, causeIds, cause, records } = result;
      expect(records.size).toBeLessThanOrEqual(30);
      if (cause) causes.set(cause.id, cause);
      snapshot = {
        ...snapshot,
        waiting,
        causes: causeIds.map((id) => causes.get(id)),
        records: new Map([...snapshot.records, ...records]),
      };
      ({ isSettled } = result);
    }
  }
  return [...causes.values()].map(presentCause);
}
const inTurn = (...reports) => group(reports.map((one) => [one]));
const OUTAGE = [report('a', 0), report('b', 10), report('c', 20)];
const RECOVERY = [recovery('a', 0, 30), recovery('b', 10, 40), recovery('c', 20, 50)];

describe('a cause', () => {
  it('needs three different repositories within the window', () => {
    expect(inTurn(report('a', 0), report('b', 1), report('b', 2, { ticketVersion: 2 }))).toEqual([]);
    expect(inTurn(report('a', 0), report('b', 200), report('c', 361))).toEqual([]);
    expect(inTurn(report('c', 360), report('b', 200), report('a', 0))).toMatchObject([
      { status: 'open', repoCount: 3, firstFailure: { repo: 'acme/a', at: at(0) } },
    ]);
  });

  it('leaves out a failure from over a window before its first, until that repository fails again', () => {
    const earlier = [report('old', -2_000), recovery('past', -1_000, -990), report('near', -355)];
    expect(inTurn(...earlier, ...OUTAGE)).toMatchObject([{ repoCount: 4, firstFailure: { repo: 'acme/near' } }]);
    expect(inTurn(...OUTAGE, ...earlier)).toMatchObject([{ repoCount: 4, firstFailure: { repo: 'acme/near' } }]);
    const again = report('old', -2_000, { ticketVersion: 2 });
    again.member.lastFailedAt = at(900);
    expect(inTurn(...earlier, ...OUTAGE, again)).toMatchObject([{ repoCount: 5, firstFailure: { repo: 'acme/near' } }]);
  });

  it('is kept apart from an earlier outage that is reported after it', () => {
    const later = ['d', 'e', 'f'].map((name) => report(name, 4_000));
    expect(inTurn(...later, ...OUTAGE, ...RECOVERY)).toMatchObject([
      { status: 'open', repoCount: 3, firstFailure: { at: at(4_000) } },
      { status: 'done', repoCount: 3, recoveredCount: 3 },
    ]);
  });

  it('still follows its repositories once a newer cause has the signature', () => {
    const ended = [...RECOVERY.slice(0, 2), recovery('c', 20, 50, { status: 'other' })];
    const later = ['d', 'e', 'f'].map((name) => report(name, 100));
    expect(inTurn(...OUTAGE, ...ended, ...later, recovery('c', 20, 50, { ticketVersion: 3 }))).toMatchObject([
      { recoveredCount: 3 },
      { redCount: 3 },
    ]);
  });

  it('closes only once none is red for it, and counts only passes as recoveries', () => {
    expect(inTurn(...OUTAGE, ...RECOVERY.slice(1))).toMatchObject([{ status: 'open', redCount: 1, closedAt: null }]);
    const ends = [
      RECOVERY[0],
      recovery('b', 10, 40, { status: 'other' }),
      recovery('c', 20, 45, { status: 'resolved' }),
    ];
    expect(inTurn(...OUTAGE, ...ends)).toMatchObject([
      { status: 'done', recoveredCount: 1, otherCount: 1, resolvedCount: 1, closedAt: at(45) },
    ]);
  });

  it('reopens for a failure that is only reported late, and not for a later one', () => {
    expect(inTurn(...OUTAGE, ...RECOVERY, report('d', 25))).toMatchObject([{ status: 'open', repoCount: 4 }]);
    expect(inTurn(...OUTAGE, ...RECOVERY, report('a', 60, { ticketVersion: 3 }))).toMatchObject([{ status: 'done' }]);
  });

  it('is followed by a new one if the outage returns', () => {
    const again = ['a', 'b', 'd'].map((name) => report(name, 100, { ticketVersion: 3 }));
    expect(inTurn(...OUTAGE, ...RECOVERY, ...again)).toMatchObject([
      { status: 'done', repoCount: 3, recoveredCount: 3 },
      { status: 'open', repoCount: 3, redCount: 3, firstFailure: { at: at(100) } },
    ]);
  });

  it('counts a repository once if it fails again, and not at all if it is taken out', () => {
    const changes = [
      RECOVERY[0],
      report('a', 35, { ticketVersion: 3 }),
      report('b', 10, { status: 'removed', team: 'web', ticketVersion: 3 }),
    ];
    expect(inTurn(...OUTAGE, report('b', 10, { team: 'web', ticketVersion: 2 }), ...changes)).toMatchObject([
      { repoCount: 2, redCount: 2, teams: [], firstFailure: { at: at(0) } },
    ]);
  });

  it('opens with more repositories than one transaction holds', () => {
    const reports = range(100).map((index) => report(`repo-${index}`, index));
    expect(group(chunk(reports, MAX_REPORTS), 100)).toMatchObject([{ repoCount: 100, redCount: 100 }]);
  });

  it('is the same for any order, batching and repetition of the reports', () => {
    const repos = fc.array(
      fc.record({ failed: fc.nat(300), hasPassed: fc.boolean(), team: fc.constantFrom(null, 'web', 'data') }),
      { minLength: 3, maxLength: 12 },
    );
    const deliveries = repos.chain((all) => {
      const reports = all.flatMap(({ failed, hasPassed, team }, index) => [
        report(`repo-${index}`, failed, { team }),
        ...(hasPassed ? [recovery(`repo-${index}`, failed, 400 + index, { team })] : []),
      ]);
      const twice = [...reports, ...reports];
      return fc.tuple(
        fc.constant(all),
        fc.shuffledSubarray(twice, { minLength: twice.length }),
        fc.integer({ min: 1, max: 6 }),
      );
    });
    fc.assert(
      fc.property(deliveries, ([all, reports, size]) => {
        const newestOfEach = (batch) =>
          uniqBy(
            batch.toSorted((a, b) => b.ticketVersion - a.ticketVersion),
            ({ member }) => member.ticketId,
          );
        const recoveredCount = all.filter(({ hasPassed }) => hasPassed).length;
        expect(group(chunk(reports, size).map(newestOfEach))).toMatchObject([
          {
            status: recoveredCount === all.length ? 'done' : 'open',
            repoCount: all.length,
            recoveredCount,
            teams: [...new Set(all.flatMap(({ team }) => team ?? []))].sort(),
            firstFailure: { at: at(Math.min(...all.map(({ failed }) => failed))) },
          },
        ]);
      }),
      { seed: 17, numRuns: 300 },
    );
  });
});
