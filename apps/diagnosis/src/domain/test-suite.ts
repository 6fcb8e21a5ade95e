/** How a test report changes what is known about a job's tests. Only tests that have failed are kept. */
import { hash } from 'node:crypto';
import {
  DIAGNOSIS_LIMITS,
  FLAKY_TEST_DAYS,
  getFailureId,
  SOURCES,
  truncate,
  type TestResultStatus,
} from '@crowsnest/contracts';
import type { RunRef, StoredSuite, StoredTest, TestRun } from '@crowsnest/entities';
import { hasName, type TestFailure, type TestReport } from '@crowsnest/extractor';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';
import { compareTests } from './present-test';

export interface ReportedRun extends RunRef {
  readonly commit?: string;
  readonly at: string;
}

/** For each run of the same commit, by its key: the tests that passed in it. */
export type EarlierPasses = ReadonlyMap<string, readonly Uint8Array[]>;

interface TestResult {
  readonly run: TestRun;
  readonly status: TestResultStatus;
}

/** A failure is compared with the passes of this many reports. */
const RECENT_RUNS = 30;
const MAX_PASSED_SETS_PER_RUN = 20;
const MAX_SEEN_REPORTS = 200;
const MAX_FLAKES = 50;
const MAX_BYTES = 300_000;
const SHORT_MESSAGE_CHARACTERS = 200;
const COMMIT = /^[\da-f]{7,}$/;
const SEVERITY: Record<TestResultStatus, number> = { passed: 0, flaky: 1, failed: 2 };

export function getReportId({ source, runId, runAttempt }: RunRef, { digest }: TestReport): string {
  return shortHash([source, runId, runAttempt, digest]);
}

/** Runs of the same revision ran the same code. */
export function getRevision({ commit, runId }: Pick<TestRun, 'commit' | 'runId'>): string {
  return commit?.toLowerCase() ?? `run ${runId}`;
}

/** A commit may be abbreviated. */
export function isSameRevision(a: string, b: string): boolean {
  const length = Math.min(a.length, b.length);
  return a === b || (COMMIT.test(a) && COMMIT.test(b) && a.slice(0, length) === b.slice(0, length));
}

export function applyReport(
  suite: StoredSuite,
  reported: ReportedRun,
  report: TestReport,
  passedSet: TestRun['passedSets'][number] | undefined,
  earlierPasses: EarlierPasses,
): StoredSuite {
  const reportId = getReportId(reported, report);
  const { source, runId, runAttempt, commit, at } = reported;
  // GitHub's matrix legs share a job's name, so one leg's pass and another's failure are a single failure.
  const key = source === SOURCES.githubActions ? shortHash([runId, runAttempt]) : reportId;
  const known = suite.runs.find((run) => run.key === key);
  const passedSets = uniqBy([...(known?.passedSets ?? []), ...(passedSet ? [passedSet] : [])], ({ digest }) => digest);
  const failureId = report.failures.length > 0 ? getFailureId(reported) : known?.failureId;
  const run = {
    ...known,
    key,
    runId,
    commit,
    failureId,
    at: known?.at ?? at,
    passedSets: passedSets.slice(-MAX_PASSED_SETS_PER_RUN),
  };
  const runs = [run, ...suite.runs.filter((other) => other !== known)].sort((a, b) => b.at.localeCompare(a.at));

  const failures = new Map(report.failures.map((failure) => [failure.name, failure]));
  const tracked = new Set(suite.tests.map(({ name }) => name));
  const added = report.failures
    .filter(({ name }) => !tracked.has(name))
    .map(({ name }): StoredTest => ({ name, message: '', lastFailedAt: '', results: [], flakes: [] }));
  const tests = [...suite.tests, ...added].map((test) => {
    const failure = failures.get(test.name);
    if (failure) return addFailure(test, failure, run, runs, earlierPasses);
    return hasName(report.passed, test.name) ? addResults(test, [[key, 'passed']], run, runs) : test;
  });
  return prune({ ...suite, seenReports: [...suite.seenReports, reportId].slice(-MAX_SEEN_REPORTS), runs, tests }, at);
}

/** Works out the flakes again after a cause or the infrastructure has come to explain a run's failure, or ceased to. */
export function markExplainedRuns(suite: StoredSuite, isExplained: (failureId: string) => boolean): StoredSuite {
  const runs = suite.runs.map((run) => {
    const wanted = (run.failureId !== undefined && isExplained(run.failureId)) || undefined;
    return wanted === run.isExplained ? run : { ...run, isExplained: wanted };
  });
  const changed = runs.filter((run) => !suite.runs.includes(run));
  if (changed.length === 0) return suite;

  const tests = suite.tests.map((test) => {
    const results = getResults(new Map(test.results), runs);
    let { flakes } = test;
    for (const run of changed.filter(({ key }) => test.results.some(([known]) => known === key))) {
      const revision = getRevision(run);
      flakes = flakes.filter((flake) => !isSameRevision(flake.revision, revision));
      if (isFlakyOn(revision, results)) flakes.push({ revision, at: run.at });
    }
    return { ...test, flakes };
  });
  return { ...suite, runs, tests: tests.sort(compareTests) };
}

function getResults(statuses: ReadonlyMap<string, TestResultStatus>, runs: readonly TestRun[]): TestResult[] {
  return runs.flatMap((run) => {
    const status = statuses.get(run.key);
    return status ? [{ run, status }] : [];
  });
}

function isFlakyOn(revision: string, results: readonly TestResult[]): boolean {
  const statuses = results
    .filter(
      ({ run, status }) => isSameRevision(getRevision(run), revision) && (status === 'passed' || !run.isExplained),
    )
    .map(({ status }) => status);
  return statuses.includes('flaky') || (statuses.includes('passed') && statuses.includes('failed'));
}

function addFailure(
  test: StoredTest,
  { name, message, isFlaky }: TestFailure,
  run: TestRun,
  runs: readonly TestRun[],
  earlierPasses: EarlierPasses,
): StoredTest {
  // Its passes were not recorded for as long as it had never failed.
  const passes = [...earlierPasses]
    .filter(([, sets]) => sets.some((set) => hasName(set, name)))
    .map(([key]): StoredTest['results'][number] => [key, 'passed']);
  const described = run.at >= test.lastFailedAt ? { ...test, message, lastFailedAt: run.at } : test;
  return addResults(described, [...passes, [run.key, isFlaky ? 'flaky' : 'failed']], run, runs);
}

function addResults(
  test: StoredTest,
  added: StoredTest['results'],
  run: TestRun,
  runs: readonly TestRun[],
): StoredTest {
  const statuses = new Map<string, TestResultStatus>();
  for (const [key, status] of [...test.results, ...added]) {
    if (SEVERITY[status] >= SEVERITY[statuses.get(key) ?? 'passed']) statuses.set(key, status);
  }
  const results = getResults(statuses, runs);

  const revision = getRevision(run);
  const isFlake = isFlakyOn(revision, results);
  // A later leg of the same run can turn a pass into a failure, and so take a flake back.
  const wasOverruled = test.results.some(([key, status]) => key === run.key && status !== statuses.get(key));
  const others = test.flakes.filter((flake) => !isSameRevision(flake.revision, revision));
  const flakes = isFlake ? [...others, { revision, at: run.at }] : wasOverruled ? others : test.flakes;

  const streakEnd = results.findIndex(({ status }) => status !== 'failed');
  const first = results[(streakEnd < 0 ? results.length : streakEnd) - 1]?.run;
  const beganEarlier = streakEnd < 0 && first && test.failingSince && test.failingSince.at < first.at;
  return {
    ...test,
    failingSince: beganEarlier ? test.failingSince : first && { at: first.at, commit: first.commit },
    results: results.slice(0, DIAGNOSIS_LIMITS.resultsPerTest).map(({ run: { key }, status }) => [key, status]),
    flakes: flakes.slice(-MAX_FLAKES),
  };
}

/** Forgets what is old, and keeps the suite within one item: first by shortening messages, then by dropping tests. */
function prune(suite: StoredSuite, now: string): StoredSuite {
  const daysAgo = (days: number): string => addMilliseconds(now, -days * DAY_MS);
  let tests = suite.tests
    .filter(({ lastFailedAt }) => lastFailedAt > daysAgo(DIAGNOSIS_LIMITS.retentionDays))
    .map((test) => ({ ...test, flakes: test.flakes.filter(({ at }) => at > daysAgo(FLAKY_TEST_DAYS)) }))
    .sort(compareTests)
    .slice(0, DIAGNOSIS_LIMITS.testsPerJob);

  for (let isShortened = false; ; isShortened = true) {
    const used = new Set(tests.flatMap(({ results }) => results.map(([key]) => key)));
    const runs = suite.runs.flatMap((run, index) => {
      if (index < RECENT_RUNS) return run;
      return used.has(run.key) ? { ...run, passedSets: [] } : [];
    });
    const pruned = { ...suite, runs, tests };
    if (tests.length === 0 || Buffer.byteLength(JSON.stringify(pruned)) <= MAX_BYTES) return pruned;
    tests = isShortened
      ? tests.slice(0, Math.floor(0.9 * tests.length))
      : tests.map((test) => ({ ...test, message: truncate(test.message, SHORT_MESSAGE_CHARACTERS) }));
  }
}

function shortHash(parts: readonly unknown[]): string {
  return hash('sha1', JSON.stringify(parts), 'base64url').slice(0, 10);
}
