/** JUnit XML has no specification. This reads the dialects of the common runners. */
import type { TestCounts } from '@crowsnest/contracts';
import { mergeRetries } from './retries';
import { emptyCounts, joinMessage, qualify, type ParsedReport, type TestCase } from './test-report';
import { findText, type XmlElement } from './xml';

export function readJunit(root: XmlElement): Omit<ParsedReport, 'warnings'> {
  const unlisted = emptyCounts();
  const readSuite = (suite: XmlElement, isPytest: boolean): TestCase[] => {
    const own = suite.children.filter(({ name }) => name === 'testcase').map((test) => readCase(test, suite));
    const nested = suite.children.filter(({ name }) => name === 'testsuite' || name === 'testsuites');
    if (own.length === 0 && nested.length === 0) addTotals(unlisted, suite);
    isPytest ||= /^pytest\b/.test(suite.attributes.name ?? '');
    return [
      ...mergeRetries(isPytest ? markPytestReruns(own) : own),
      ...nested.flatMap((child) => readSuite(child, isPytest)),
    ];
  };
  return { cases: readSuite(root, false), unlisted };
}

function readCase(test: XmlElement, suite: XmlElement): TestCase {
  const { name: title = '', classname, status = '' } = test.attributes;
  // node:test gives every case the class name "test".
  const name = qualify(classname && classname !== 'test' ? classname : suite.attributes.name, title);
  const find = (...names: string[]): XmlElement | undefined =>
    test.children.find((child) => names.includes(child.name));
  const getMessage = (result?: XmlElement): string =>
    joinMessage(result?.attributes.message, result && (result.text || findText(result, 'stackTrace'))) ||
    (findText(test, 'system-out') ?? '');

  const failure = find('failure', 'error');
  if (failure || /^fail/.test(status)) return { name, status: 'failed', message: getMessage(failure) };

  const skipped = find('skipped');
  // CTest fails the run if it cannot start a test, but writes that test as skipped.
  if (
    status === 'notrun' &&
    /^(?:Unable to find|Required Files Missing|Fixture dependency failed)/.test(skipped?.attributes.message ?? '')
  )
    return { name, status: 'failed', message: getMessage(skipped) };
  if (skipped || /^(?:disabled|notrun|skipped)$/.test(status)) return { name, status: 'skipped' };

  const failedAttempt = find('flakyFailure', 'flakyError');
  return failedAttempt ? { name, status: 'flaky', message: getMessage(failedAttempt) } : { name, status: 'passed' };
}

/** pytest-rerunfailures writes each failed attempt as an empty case, right before the next attempt. */
function markPytestReruns(cases: readonly TestCase[]): TestCase[] {
  return cases.flatMap((test, index) => {
    const next = cases[index + 1];
    if (test.status !== 'passed' || next?.name !== test.name) return [test];
    return next.status === 'passed' && cases[index + 2]?.name !== test.name ? [{ ...test, status: 'failed' }] : [];
  });
}

function addTotals(counts: TestCounts, { attributes }: XmlElement): void {
  const count = (name: string): number => (/^\d{1,9}$/.test(attributes[name] ?? '') ? Number(attributes[name]) : 0);
  const failed = count('failures') + count('errors');
  const skipped = count('skipped') + count('disabled');
  counts.failed += failed;
  counts.skipped += skipped;
  counts.passed += Math.max(0, count('tests') - failed - skipped);
}
