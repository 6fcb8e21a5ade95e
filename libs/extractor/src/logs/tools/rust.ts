import { NEXT_LINE, type LinePattern } from '../line-pattern';

export const RUST: readonly LinePattern[] = [
  { kind: 'test', pattern: /^---- (?!end )(?<test>.+) stdout ----$/, detail: /^(?!thread .*:$|note: |--)\S.*/ },
  { kind: 'test', pattern: /^(?:FAIL|SIGSEGV|SIGABRT|TIMEOUT) \[ *[\d.]+s\] (?:\(.*?\) )?(?<test>.+)/ },
  { kind: 'exception', pattern: /^test (?<test>.+) \.\.\. FAILED$/ },
  { kind: 'exception', pattern: /^thread '.*' (?:\(\d+\) )?panicked at \S+:$/, detail: NEXT_LINE },
  { kind: 'exception', pattern: /^thread '.*' (?:panicked at|has overflowed)/ },
  {
    kind: 'summary',
    pattern:
      /^(?:error: (?:[Cc]ould not (?:compile|document)|aborting due to|test failed|test run failed|build failed|\d+ targets? failed)|test result: FAILED)/,
  },
  { kind: 'error', pattern: /^error\[E\d+\]: /, location: /^--> (.+)/ },
  { kind: 'error', pattern: /^(?<headline>Diff in \S+(?: at line |:)\d+)/ },
  // Many tools start an error like this. Only rustc follows it with a location.
  { kind: 'exception', pattern: /^error: (?!failed to push)/, location: /^--> (.+)/ },
  {
    kind: 'noise',
    pattern:
      /^(?:(?:Compiling|Checking|Downloaded|Downloading|Fresh|Documenting) \S+ v\d|warning: build failed, waiting|For more information about (?:this|an) error|Some errors have detailed|note: [Rr]un with `RUST_BACKTRACE)/,
  },
];
