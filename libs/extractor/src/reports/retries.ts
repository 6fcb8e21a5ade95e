import type { TestCase } from './test-report';

/**
 * Many runners write each attempt at a test as a case of its own. Failures that end in a pass become one flaky test.
 * Other cases with one name stay apart, since two tests may simply share it.
 */
export function mergeRetries(cases: readonly TestCase[]): TestCase[] {
  const last = new Map(cases.map((test) => [test.name, test]));
  const failures = new Map(cases.filter(({ status }) => status === 'failed').map((test) => [test.name, test]));
  return cases.flatMap((test) => {
    const failure = failures.get(test.name);
    if (!failure || last.get(test.name)?.status !== 'passed') return [test];
    return last.get(test.name) === test ? [{ ...failure, status: 'flaky' }] : [];
  });
}
