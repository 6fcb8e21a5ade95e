import { WEIGHTS } from './line-weight';
import type { LogLine } from './log-line';

/** A test's name is spread over at most this many lines. */
const MAX_NAME_LINES = 12;

/** Completes a match that depends on the lines after it. */
export function completeMatch(line: LogLine, index: number, lines: readonly LogLine[]): LogLine {
  const { match } = line;
  if (match?.readTest) {
    const test = match.readTest(lines.slice(index, index + MAX_NAME_LINES).map(({ content }) => content));
    if (test !== undefined) return { ...line, match: { ...match, groups: { test } } };
    return line.rule ? line : { ...line, kind: undefined, weight: 0, match: undefined };
  }
  const location = match?.location?.exec(lines[index + 1]?.content ?? '')?.[1];
  if (!match || !location) return line;
  const groups = { headline: `${location}: ${line.content}` };
  return { ...line, kind: 'error', weight: Math.max(line.weight, WEIGHTS.error), match: { ...match, groups } };
}
