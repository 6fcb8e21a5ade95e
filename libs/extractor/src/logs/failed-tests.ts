import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { toSafeLine } from '../safe-text';
import type { LogLine } from './log-line';

export function getTestName({ match }: LogLine): string | undefined {
  const { suite, test } = match?.groups ?? {};
  return suite && test ? `${suite}.${test}` : test;
}

/** Lists the failed tests in the order of the log. Many runners name a test twice, once in full and once in short. */
export function findFailedTests(lines: readonly LogLine[]): string[] {
  const names = lines.flatMap((line) => getTestName(line) ?? []);

  const tests: { name: string; words: string }[] = [];
  for (const name of names) {
    const words = ` ${name.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim()} `;
    const shorter = tests.find((known) => words.endsWith(known.words));
    if (shorter) Object.assign(shorter, { name, words });
    else if (tests.length < DIAGNOSIS_LIMITS.failedTests && !tests.some((known) => known.words.endsWith(words)))
      tests.push({ name, words });
  }
  return [...new Set(tests.map(({ name }) => toSafeLine(name, DIAGNOSIS_LIMITS.testNameCharacters)))];
}
