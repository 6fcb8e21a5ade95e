import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { packNames } from '@crowsnest/extractor';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { presentTest } from './present-test';
import { applyReport, getRevision, isSameRevision } from './test-suite';

const at = (hour) => new Date(Date.UTC(2026, 0, 1, hour)).toISOString();

/** Each report gives its hour, its commit, and `F` for failed, `P` for passed or `R` for passed on a retry. */
function applyAll(reports) {
  let suite = { repo: 'acme/api', seenReports: [], runs: [], tests: [] };
  const sets = new Map();
  for (const [index, [hour, commit, result, fields]] of reports.entries()) {
    const run = {
      repo: 'acme/api',
      source: 'custom',
      runId: String(hour),
      runAttempt: 1,
      commit,
      at: at(hour),
      ...fields,
    };
    const failures = result === 'P' ? [] : [{ name: 'totals', message: `at ${hour}`, isFlaky: result === 'R' }];
    const report = { digest: String(index), failures, passed: packNames(result === 'P' ? ['totals'] : []) };
    sets.set(report.digest, report.passed);
    const earlier = suite.runs.filter((known) => isSameRevision(getRevision(known), getRevision(run)));
    const passes = new Map(
      earlier.map(({ key, passedSets }) => [key, passedSets.map(({ digest }) => sets.get(digest))]),
    );
    suite = applyReport(suite, run, report, { digest: report.digest, parts: 1, storedAt: run.at }, passes);
  }
  return suite;
}
function getTest(...reports) {
  const suite = applyAll(reports);
  return suite.tests[0] && presentTest(suite, suite.tests[0], at(100));
}

describe('a test', () => {
  it('is not kept while it only passes', () => {
    expect(getTest([1, 'a', 'P'], [2, 'b', 'P'])).toBeUndefined();
  });

  it('fails since the first of its unbroken failures, even beyond the results that are kept', () => {
    const streak = Array.from({ length: 15 }, (_, index) => [3 + index, `c${index}`, 'F']);
    const test = getTest([1, 'a', 'F'], [2, 'b', 'P'], ...streak);
    expect(test).toMatchObject({
      status: 'failing',
      failingSince: at(3),
      firstFailedCommit: 'c0',
      message: 'at 17',
      isFlaky: false,
    });
    expect(test.results).toHaveLength(DIAGNOSIS_LIMITS.resultsPerTest);
  });

  it('is not set back by a report that arrives late', () => {
    expect(getTest([2, 'b', 'F'], [3, 'c', 'P'], [1, 'a', 'F'])).toMatchObject({
      status: 'passing',
      failingSince: null,
      message: 'at 2',
    });
  });

  it.each([
    [
      'fails and then passes on one commit',
      [
        [1, 'a', 'F'],
        [2, 'a', 'P'],
      ],
      1,
    ],
    [
      'passes and then fails on one commit',
      [
        [1, 'a', 'P'],
        [2, 'a', 'F'],
      ],
      1,
    ],
    [
      'fails and passes on one commit, spelled in two ways',
      [
        [1, 'abcdef0123', 'F'],
        [2, 'ABCDEF0', 'P'],
      ],
      1,
    ],
    [
      'is fixed by a commit that begins alike',
      [
        [1, 'abcdef0123', 'F'],
        [2, 'abcdef0124', 'P'],
      ],
      0,
    ],
    [
      'is fixed by a later commit',
      [
        [1, 'a', 'F'],
        [2, 'b', 'P'],
      ],
      0,
    ],
    [
      'is retried by its runner on two commits',
      [
        [1, 'a', 'R'],
        [2, 'a', 'R'],
        [3, 'b', 'R'],
      ],
      2,
    ],
    [
      'passes in another run whose commit is unknown',
      [
        [1, undefined, 'F'],
        [2, undefined, 'P'],
      ],
      0,
    ],
    [
      'passes in a re-run whose commit is unknown',
      [
        [1, undefined, 'F'],
        [2, undefined, 'P', { runId: '1', runAttempt: 2 }],
      ],
      1,
    ],
  ])('that %s', (_, reports, flakeCount) => {
    expect(getTest(...reports)).toMatchObject({ flakeCount, isFlaky: flakeCount > 0 });
  });

  it('is not flaky if one leg of a GitHub matrix passes and another always fails', () => {
    const leg = (runAttempt, result) => [runAttempt, 'a', result, { source: 'github-actions', runId: '7', runAttempt }];
    expect(getTest(leg(1, 'P'), leg(1, 'F'), leg(2, 'P'), leg(2, 'F'))).toMatchObject({
      status: 'failing',
      isFlaky: false,
    });
  });

  it('stops being flaky after 30 days', () => {
    const suite = applyAll([[1, 'a', 'R']]);
    expect([29, 31].map((days) => presentTest(suite, suite.tests[0], at(24 * days)).isFlaky)).toEqual([true, false]);
  });

  it('has the same flakes in whatever order its reports arrive', () => {
    const report = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('F', 'P', 'R'), fc.double({ noNaN: true }));
    const property = fc.property(fc.array(report, { maxLength: 10 }), (drawn) => {
      const reports = drawn.map(([commit, result, order], hour) => [hour, commit, result, { order }]);
      const isFlaky = (commit) =>
        /R|F.*P|P.*F/.test(
          drawn
            .filter(([other]) => other === commit)
            .map(([, result]) => result)
            .join(''),
        );
      const test = getTest(...reports.toSorted((a, b) => a[3].order - b[3].order));
      expect(test?.flakeCount ?? 0).toBe(['a', 'b', 'c'].filter(isFlaky).length);
    });
    fc.assert(property, { seed: 20_261_229, numRuns: 300 });
  });
});

it('a suite fits in one item, however many tests fail with however long a message', () => {
  const failures = Array.from({ length: 500 }, (_, index) => ({
    name: `${index}`.padEnd(300, '🚀'),
    message: '🚀'.repeat(1_000),
    isFlaky: false,
  }));
  const run = { repo: 'acme/api', source: 'custom', runId: '1', runAttempt: 1, at: at(1) };
  const suite = applyReport(applyAll([]), run, { digest: '1', failures, passed: packNames([]) }, undefined, new Map());
  expect(Buffer.byteLength(JSON.stringify(suite))).toBeLessThan(350_000);
  expect(suite.tests.length).toBeGreaterThan(100);
});
