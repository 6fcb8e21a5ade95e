import type { Explanation, TestCounts } from '@crowsnest/contracts';
import { formatNumber } from './print';

const MAX_TESTS_SHOWN = 10;

/** Returns the lines that show a diagnosis in a terminal. `>` marks the line that the headline comes from. */
export function formatExplanation(explanation: Explanation & { readonly tests?: TestCounts | null }): string[] {
  const { headline, step, category, categoryLine, signature, tests, failedTests, warnings } = explanation;
  const hiddenTests = Math.max(tests?.failed ?? 0, failedTests.length) - MAX_TESTS_SHOWN;
  const facts = [
    step && `Step: ${step}`,
    category !== 'unknown' && `Category: ${category}${categoryLine ? ` (line ${categoryLine})` : ''}`,
    signature && `Signature: ${signature}`,
    tests && `Tests: ${formatTestCounts(tests)}`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].filter((fact) => typeof fact === 'string');
  const sections = [
    [headline ?? (tests ? 'No test failed.' : `The log is ${warnings.length > 0 ? 'not text' : 'empty'}.`), ...facts],
    formatExcerpt(explanation),
    failedTests.length > 0
      ? ['Failed tests:', ...failedTests.slice(0, MAX_TESTS_SHOWN).map((name) => `  ${name}`)]
      : [],
  ];
  if (hiddenTests > 0) sections.at(-1)?.push(`  and ${formatNumber(hiddenTests)} more`);
  return sections
    .filter(({ length }) => length > 0)
    .flatMap((section, index) => (index > 0 ? ['', ...section] : section));
}

export function formatTestCounts(counts: TestCounts): string {
  return (['failed', 'flaky', 'passed', 'skipped'] as const)
    .map((status) => `${formatNumber(counts[status])} ${status}`)
    .join(', ');
}

export function formatExcerpt({ excerpt, keyLine }: Pick<Explanation, 'excerpt' | 'keyLine'>): string[] {
  const width = String(excerpt.at(-1)?.line ?? '').length;
  return excerpt.map(
    ({ line, text }) =>
      `${line === keyLine ? '>' : ' '} ${String(line).padStart(width)}  ${text.replaceAll('\t', '    ')}`,
  );
}
