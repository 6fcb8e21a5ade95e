import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { toSafeLine } from '../safe-text';
import { maskSecrets } from '../secrets';
import { getTestName } from './failed-tests';
import type { LogLine } from './log-line';

/** How far from the key line its detail or its heading may be. */
const MAX_DISTANCE = 30;

/** pytest prints a test's source and the whole traceback before the exception. */
const MAX_TEST_REPORT_LINES = 300;

/** Where CI systems check a repository out. It takes up the headline's room, and tells its owner nothing. */
const WORKSPACE =
  /(?:file:\/\/)?(?:\/(?:home|Users)\/(?:runner\/work|travis\/build)|\/__w|\/builds|[A-Z]:\\a)([\\/])[^\s\\/]+\1[^\s\\/]+\1(?=\w)/g;

const STACK_FRAME = /^(?:at |File ".*", line )/;

export function buildHeadline(lines: readonly LogLine[], keyIndex: number): string | null {
  const line = lines[keyIndex];
  if (!line) return null;
  const parts = describe(lines, keyIndex, line).flatMap((part) => (part ? [maskSecrets(part)] : []));
  const joined = parts.map((part, index) => (index < parts.length - 1 ? part.replace(/[:.]$/, '') : part)).join(': ');
  return toSafeLine(joined.replace(WORKSPACE, ''), DIAGNOSIS_LIMITS.headlineCharacters) || null;
}

function describe(lines: readonly LogLine[], index: number, line: LogLine): (string | undefined)[] {
  const { rule, role, step, match, content } = line;
  if (rule) return [rule.title, content];
  if (role === 'exit' && step.name && !content.includes(step.name)) return [`\`${step.name}\` failed`, content];

  const detail = findEarlierDetail(lines, index, line) ?? findDetail(lines, index, line);
  const test = getTestName(line);
  if (test && detail) return [test, detail];
  return [findHeading(lines, index, line), match?.groups?.headline ?? content, detail];
}

function findDetail(lines: readonly LogLine[], index: number, { match, content, step }: LogLine): string | undefined {
  // A line that ends with a colon announces the next one.
  const pattern = match?.detail ?? ((match?.groups?.headline ?? content).endsWith(':') ? /\w/ : undefined);
  if (!pattern) return undefined;
  const following = lines.slice(index + 1, index + 1 + (match?.kind === 'test' ? MAX_TEST_REPORT_LINES : MAX_DISTANCE));
  for (const [position, next] of following.entries()) {
    if (next.step !== step || next.role === 'exit' || next.kind === 'test') break;
    const found = next.kind === 'noise' || STACK_FRAME.test(next.content) ? null : pattern.exec(next.content);
    if (!found) continue;
    const detail = found[1] ?? next.content;
    return detail.endsWith(':') ? `${detail} ${following[position + 1]?.content ?? ''}` : detail;
  }
  return undefined;
}

function findEarlierDetail(lines: readonly LogLine[], index: number, { match }: LogLine): string | undefined {
  const getContents = (start: number, end: number): string[] =>
    lines.slice(Math.max(0, start), end).map(({ content }) => content);
  return match?.findEarlierDetail?.(
    getContents(index - MAX_TEST_REPORT_LINES, index),
    getContents(index, index + MAX_TEST_REPORT_LINES),
  );
}

function findHeading(lines: readonly LogLine[], index: number, { match }: LogLine): string | undefined {
  const heading = match?.heading;
  if (!heading) return undefined;
  return lines.slice(Math.max(0, index - MAX_DISTANCE), index).findLast(({ content }) => heading.test(content))
    ?.content;
}
