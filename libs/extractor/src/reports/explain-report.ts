import { DIAGNOSIS_LIMITS, truncate, type Explanation } from '@crowsnest/contracts';
import type { TestReport } from './test-report';

export function explainReport({
  counts,
  failures,
  warnings,
}: Pick<TestReport, 'counts' | 'failures' | 'warnings'>): Explanation {
  const failed = failures.filter(({ isFlaky }) => !isFlaky);
  const [first] = failed;
  const reason = first && getReason(first.message);
  const unnamed = counts.failed > 0 ? `${counts.failed} failed, in a report that does not name its tests` : null;
  return {
    headline: first
      ? truncate(reason ? `${first.name}: ${reason}` : `${first.name} failed`, DIAGNOSIS_LIMITS.headlineCharacters)
      : unnamed,
    excerpt: [],
    keyLine: null,
    step: null,
    failedTests: failed.slice(0, DIAGNOSIS_LIMITS.failedTests).map(({ name }) => name),
    category: counts.failed > 0 ? 'code' : 'unknown',
    categoryLine: null,
    signature: null,
    warnings: [...warnings],
  };
}

/** Returns a message's first line, with the expected and actual values if they follow it. */
function getReason(message: string): string {
  const [first = '', ...rest] = message.split('\n').filter((line) => line.trim());
  const values = rest.slice(0, 3).filter((line) => /^\s*(?:Expected|Received|Actual|But was)\b/i.test(line));
  return [first, ...(first.endsWith(':') && values.length === 0 ? rest.slice(0, 1) : values)]
    .join(' ')
    .replace(/\s+/g, ' ');
}
