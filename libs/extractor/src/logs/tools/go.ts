import { takeWhile } from 'es-toolkit';
import type { LinePattern } from '../line-pattern';

const DETAIL = /^(?:Error: +(.+)|\S+\.go:\d+: \S.*|panic: .*)/;

/** With `-v`, a test's messages come as it runs, each time after a line that names it. */
function findEarlierDetail(above: readonly string[], rest: readonly string[]): string | undefined {
  const failed = takeWhile(rest, (line) => line.startsWith('--- ')).map((line) => /^--- FAIL: (\S+)/.exec(line)?.[1]);
  let test: string | undefined;
  let detail: string | undefined;
  for (const line of above) {
    test = /^=== (?:RUN|CONT|NAME) +(\S+)/.exec(line)?.[1] ?? test;
    const found =
      test !== undefined && test.split('/')[0] === failed[0] && failed.includes(test) ? DETAIL.exec(line) : null;
    if (found) detail = found[1] ?? line;
  }
  return detail;
}

export const GO: readonly LinePattern[] = [
  {
    kind: 'test',
    pattern: /^(?:--- FAIL:|=== FAIL: \S+) (?<test>\S+) \(/,
    detail: DETAIL,
    findEarlierDetail,
  },
  { kind: 'test', pattern: /^\[(?:FAIL|Fail)\] (?<test>.*\[It\].*)/ },
  { kind: 'error', pattern: /^(?:vet: )?\S+\.go:\d+:\d+: / },
  { kind: 'error', pattern: /^(?:panic: |fatal error: |WARNING: DATA RACE)/ },
  { kind: 'error', pattern: /^go: (?:\S+@\S+: |updates to go\.mod needed|.* requires go >=)/ },
  { kind: 'summary', pattern: /^FAIL(?:\t|$)/ },
  { kind: 'noise', pattern: /^(?:=== (?:RUN|PAUSE|CONT) |--- (?:PASS|SKIP): |ok +\t|\? +\t|go: downloading )/ },
];
