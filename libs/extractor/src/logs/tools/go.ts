import type { LinePattern } from '../line-pattern';

export const GO: readonly LinePattern[] = [
  {
    kind: 'test',
    pattern: /^(?:--- FAIL:|=== FAIL: \S+) (?<test>\S+) \(/,
    detail: /^(?:Error: +(.+)|\S+\.go:\d+: \S.*|panic: .*)/,
  },
  { kind: 'test', pattern: /^\[(?:FAIL|Fail)\] (?<test>.*\[It\].*)/ },
  { kind: 'error', pattern: /^(?:vet: )?\S+\.go:\d+:\d+: / },
  { kind: 'error', pattern: /^(?:panic: |fatal error: |WARNING: DATA RACE)/ },
  { kind: 'error', pattern: /^go: (?:\S+@\S+: |updates to go\.mod needed|.* requires go >=)/ },
  { kind: 'summary', pattern: /^FAIL(?:\t|$)/ },
  { kind: 'noise', pattern: /^(?:=== (?:RUN|PAUSE|CONT) |--- (?:PASS|SKIP): |ok +\t|\? +\t|go: downloading )/ },
];
