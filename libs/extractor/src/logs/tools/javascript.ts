import { NEXT_LINE, type LinePattern } from '../line-pattern';

/** Mocha prints each enclosing suite on a line of its own, and ends the test's title with a colon. */
function readMochaTest(lines: readonly string[]): string | undefined {
  const end = lines.findIndex((line) => line.endsWith(':'));
  if (end < 0 || lines.slice(1, end + 1).some((line) => /^(?:\d+\) |[✓✔√] |\d+ (?:passing|failing))/.test(line)))
    return;
  if (!/Error|Exception|timeout|expected/i.test(lines[end + 1] ?? '')) return;
  return lines
    .slice(0, end + 1)
    .join(' ')
    .replace(/^\d+\) /, '');
}

export const JAVASCRIPT: readonly LinePattern[] = [
  // TypeScript and bundlers
  { kind: 'error', needsFailureWord: true, pattern: /^(?:\S+(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: / },
  { kind: 'error', pattern: /^ERROR in \S/, detail: NEXT_LINE },
  {
    kind: 'error',
    pattern: /^(?:Module not found: |Module build failed|Type error: |✘ \[ERROR\] |\[vite[\w:-]*\]:? .*(?:fail|error))/,
  },
  { kind: 'error', pattern: /^(?:error during build:|Failed to compile\.)$/, detail: NEXT_LINE },
  { kind: 'error', pattern: /^FATAL ERROR: .*heap out of memory/ },

  // Jest, Vitest, Playwright, Mocha, Karma, AVA and node:test
  { kind: 'error', pattern: /^● Test suite failed to run/, detail: NEXT_LINE },
  { kind: 'noise', pattern: /^● (?:Console$|Deprecation Warning|Validation Warning)/ },
  {
    kind: 'test',
    pattern: /^● (?!Test suite failed to run|Console$|\w+ Warning|\S+\.service |\(SSG\))(?<test>.+)/,
    detail: NEXT_LINE,
  },
  { kind: 'test', pattern: /^FAIL +(?<test>(?:\|?[\w-]+\|? +)?\S+ > .+)/, detail: NEXT_LINE },
  { kind: 'test', pattern: /^\d+\) (?<test>(?:\[[^\]]+\] › )?\S+:\d+:\d+ › .+?)[ ─]*$/, detail: NEXT_LINE },
  {
    kind: 'test',
    pattern: /^(?:\w*Chrom\w+|Firefox|PhantomJS|Safari)[\w .]+\([^)]*\) (?<test>.+) FAILED$/,
    detail: NEXT_LINE,
  },
  { kind: 'test', pattern: /^✘ \[fail\]: (?<test>.+)/ },
  { kind: 'test', pattern: /^✖ (?<test>.+) \([\d.]+m?s\)$/, detail: /^\w*Error\b/ },
  { kind: 'summary', pattern: /^\d+ failing$/, followsDetails: false },
  {
    kind: 'test',
    pattern: /^\d+\) (?![\w\\]+::|[\w$[\]]+\(|(?:doc)?test .*\)$)\S/,
    readTest: readMochaTest,
    detail: /^[\w .]*(?:Error|Exception)\b/,
  },
  { kind: 'exception', pattern: /^(?:FAIL +\S+\.[cm]?[jt]sx?\b|Jest: .*coverage threshold|ERROR: Coverage for )/ },
  { kind: 'summary', pattern: /^(?:Tests?|Test Suites|Test Files):? +\d+ failed/ },

  // npm, Yarn and pnpm
  { kind: 'noise', pattern: /^npm (?:WARN|warn|notice|http|info|verb) / },
  {
    kind: 'noise',
    pattern:
      /^npm (?:ERR!|error)(?: *$| +(?:A complete log|This is probably not|\S+-debug[\w-]*\.log|errno |Exit status|code (?:ELIFECYCLE|\d)|Linux |Darwin |argv |node v|npm +v|Please include|Make sure you|If you do|not with npm|Tell the author|You can get|Or if that|There is likely|npm (?:bugs|owner)))/,
  },
  { kind: 'noise', pattern: /^info Visit https:\/\/yarnpkg/ },
  {
    kind: 'summary',
    pattern:
      /^(?:npm (?:ERR!|error) +(?:Test failed|Failed at |Lifecycle script|command |path |workspace |location |code |syscall |\S+@\S+ [\w:-]+: `)|error Command failed|ELIFECYCLE\b|ERR_PNPM_RECURSIVE)/,
  },
  {
    kind: 'error',
    pattern:
      /^(?:npm (?:ERR!|error) +(?:ERESOLVE |notarget No matching|404 +(?:Not Found|')|`npm ci` can only|[Mm]issing script)|ERR_PNPM_\w+|(?:➤ )?YN0082: |error (?:Couldn't find|Your lockfile|An unexpected error|\S+: The engine))/,
  },
  { kind: 'mention', pattern: /^(?:npm (?:ERR!|error)|gyp ERR!) / },
];
