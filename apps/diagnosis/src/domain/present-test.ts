import { FLAKY_TEST_DAYS, type TrackedTest } from '@crowsnest/contracts';
import type { StoredSuite, StoredTest } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';

export function presentTest(
  { repo, workflowName, job, runs }: StoredSuite,
  test: StoredTest,
  now: string,
): TrackedTest {
  const { name, message, failingSince, lastFailedAt } = test;
  const flakeCount = test.flakes.filter(({ at }) => addMilliseconds(at, FLAKY_TEST_DAYS * DAY_MS) > now).length;
  return {
    repo,
    workflowName: workflowName ?? null,
    job: job ?? null,
    name,
    status: failingSince ? 'failing' : 'passing',
    message,
    failingSince: failingSince?.at ?? null,
    firstFailedCommit: failingSince?.commit ?? null,
    lastFailedAt,
    isFlaky: flakeCount > 0,
    flakeCount,
    results: test.results.flatMap(([key, status]) => {
      const run = runs.find((known) => known.key === key);
      return run ? { status, at: run.at, runId: run.runId, commit: run.commit ?? null } : [];
    }),
  };
}

/** Failing tests come first, then the flakiest, then those that failed last. */
export function compareTests(a: StoredTest, b: StoredTest): number {
  return (
    Number(b.failingSince !== undefined) - Number(a.failingSince !== undefined) ||
    b.flakes.length - a.flakes.length ||
    b.lastFailedAt.localeCompare(a.lastFailedAt)
  );
}
