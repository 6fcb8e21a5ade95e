import { hash } from 'node:crypto';
import { DIAGNOSIS_LIMITS, type TestCounts } from '@crowsnest/contracts';
import { toSafeLine, toSafeText } from '../safe-text';
import { packNames } from './name-set';

export type TestStatus = keyof TestCounts;

export interface TestCase {
  readonly name: string;
  readonly status: TestStatus;
  readonly message?: string;
}

/** What a reader finds in one file. Nothing in it has been masked yet. */
export interface ParsedReport {
  readonly cases: readonly TestCase[];
  /** The counts of suites that state their totals, but list no cases. */
  readonly unlisted?: TestCounts;
  readonly warnings: readonly string[];
}

export interface TestFailure {
  readonly name: string;
  readonly message: string;
  /** True if the test passed when it was retried. */
  readonly isFlaky: boolean;
}

export interface TestReport {
  readonly counts: TestCounts;
  /** One for each name. Failed tests come before flaky ones. */
  readonly failures: readonly TestFailure[];
  /** The names under which no test failed, and at least one passed. `hasName` reads them. */
  readonly passed: Uint8Array;
  /** A hash of the file, which tells a repeated upload from a repeated run. */
  readonly digest: string;
  readonly warnings: readonly string[];
}

/** A file that is no test report, or is past a limit. The message is for the user. */
export class ReportError extends Error {
  constructor(
    message: string,
    readonly isTooLarge = false,
  ) {
    super(message);
  }
}

export function emptyCounts(): TestCounts {
  return { passed: 0, failed: 0, skipped: 0, flaky: 0 };
}

/** Combines files into one report that is safe to store and to show. */
export function summarize(reports: readonly ParsedReport[], file: Buffer | string): TestReport {
  const counts = emptyCounts();
  const cases = reports.flatMap((report) => report.cases);
  for (const { status } of cases) counts[status]++;
  for (const { unlisted = emptyCounts() } of reports) {
    for (const status of ['passed', 'failed', 'skipped'] as const) counts[status] += unlisted[status];
  }

  const toName = ({ name }: TestCase): string => toSafeLine(name, DIAGNOSIS_LIMITS.testNameCharacters) || '(unnamed)';
  const withStatus = (wanted: TestStatus): TestCase[] => cases.filter(({ status }) => status === wanted);
  const failures = new Map<string, TestCase>();
  for (const test of [...withStatus('failed'), ...withStatus('flaky')]) {
    const name = toName(test);
    if (!failures.has(name)) failures.set(name, test);
  }

  const { failuresPerReport, testMessageCharacters } = DIAGNOSIS_LIMITS;
  const warnings = reports.flatMap((report) => report.warnings).map((warning) => toSafeLine(warning, 300));
  if (failures.size > failuresPerReport) warnings.unshift(`Only ${failuresPerReport} of the failed tests are listed.`);
  return {
    counts,
    failures: [...failures].slice(0, failuresPerReport).map(([name, { message = '', status }]) => ({
      name,
      message: toSafeText(message.trim(), testMessageCharacters),
      isFlaky: status === 'flaky',
    })),
    passed: packNames(
      withStatus('passed')
        .map(toName)
        .filter((name) => !failures.has(name)),
    ),
    digest: hash('sha1', file),
    warnings: [...new Set(warnings)].slice(0, 10),
  };
}

/** Joins a class or suite to a test's name, unless the name already has it. */
export function qualify(group: string | undefined, name: string): string {
  if (!group?.trim() || name.trim().startsWith(group.trim())) return name;
  return /[\s/]/.test(group) || name.includes(' › ') ? `${group} › ${name}` : `${group}.${name}`;
}

/** Runners repeat a message at the start of its stack trace, or give only one of the two. */
export function joinMessage(message: string | undefined, details: string | undefined): string {
  const short = message?.trim() ?? '';
  const long = details?.trim() ?? '';
  const isRepeated = [long, long.replace(/^[\w.$ [\]]+: /, '')].some((text) => text.startsWith(short));
  return isRepeated ? long : `${short}\n${long}`.trim();
}
