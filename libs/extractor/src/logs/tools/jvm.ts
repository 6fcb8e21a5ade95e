import { NEXT_LINE, type LinePattern } from '../line-pattern';

const MESSAGE = /^(?:=> )?((?:[\w$]+\.)+[\w$]*(?:Error|Exception|Failure)\b.*|Expected.*)/;

export const JVM: readonly LinePattern[] = [
  // Compilers
  { kind: 'error', pattern: /^\[(?:ERROR|error)\] (?<headline>\S+\.(?:java|kt|scala|groovy):\s?[[(]?\d+.*)/ },
  { kind: 'error', pattern: /^e: (?<headline>\S+\.kts?:.*)/ },
  { kind: 'error', pattern: /^\[error\] -- (?:\[E\d+\] )?[\w ]*Error/ },

  // Surefire, Gradle, JUnit's console, Ant and ScalaTest
  {
    kind: 'test',
    needsFailureWord: true,
    pattern:
      /^(?:\[ERROR\] )?(?<test>[\w$]+(?:\[.*\])?)\((?<suite>[\w$]+(?:\.[\w$]+)+)\) +Time elapsed: .*<<< (?:FAILURE|ERROR)!/,
    detail: MESSAGE,
  },
  {
    kind: 'test',
    needsFailureWord: true,
    pattern: /^(?!.*Tests run: )(?:\[ERROR\] )?(?<test>\S.*?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!/,
    detail: MESSAGE,
  },
  {
    kind: 'test',
    needsFailureWord: true,
    pattern: /^(?!> |\[)(?<test>\S.* > .+|(?:[\w$]+\.)+[\w$]+(?:[[(].*)?) FAILED(?: \([\d.]+m?s\))?$/,
    detail: MESSAGE,
  },
  {
    kind: 'test',
    pattern: /^MethodSource \[className = '(?<suite>[^']+)', methodName = '(?<test>[^']+)'/,
    detail: MESSAGE,
  },
  {
    kind: 'test',
    pattern: /^Testcase: (?<test>[\w$[\]]+)\((?<suite>[\w$.]+)\):\s+(?:FAILED|Caused an ERROR)/,
    detail: NEXT_LINE,
  },
  { kind: 'test', pattern: /^\d+\) (?<test>[\w$[\]]+)\((?<suite>[\w$]+(?:\.[\w$]+)+)\)$/, detail: MESSAGE },
  { kind: 'test', pattern: /^(?:\[info\] +)?- (?<test>.+) \*\*\* FAILED \*\*\*/, detail: NEXT_LINE },
  { kind: 'test', pattern: /^\[error\] Test (?<test>\S+) failed: / },
  { kind: 'exception', pattern: /^\[ERROR\] {3}(?<headline>(?<test>[\w$]+(?:>[\w$]+)?\.[\w$]+):\d+.*)/ },
  { kind: 'exception', pattern: /^(?:\[ERROR\] )?(?:Failed tests|Tests in error):/, detail: NEXT_LINE },
  { kind: 'summary', pattern: /^(?:\[ERROR\] )?Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])/ },
  { kind: 'noise', pattern: /^(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0/ },

  // Maven, Gradle and Ant
  {
    kind: 'noise',
    pattern:
      /^\[ERROR\](?: *$| (?:-> )?\[Help \d\]| To see the full| Re-run Maven| For more information| After correcting| +mvn <| Please refer to| See .* for the individual)/,
  },
  {
    kind: 'noise',
    pattern:
      /^(?:\[INFO\] (?:Download|-{8}|.* (?:SUCCESS|SKIPPED)\b)|Download(?:ing|ed)(?: from [\w.-]+)?: |\* (?:Try:|Get more help)|(?:> )?(?:Run with --|Get more help at)|Deprecated Gradle features|You can use '--warning-mode|For more on this, please refer|> Task \S+(?: [A-Z-]+(?<!FAILED))?$|\d+ actionable tasks?:)/,
  },
  {
    kind: 'summary',
    pattern: /^\[ERROR\] Failed to execute goal .*(?:There (?:are|were) test failures|Compilation failure)/,
  },
  {
    kind: 'error',
    pattern:
      /^\[ERROR\] Failed to execute goal (?:\S+ \([^)]*\) )?on project [^:]+: (?<headline>.*?)(?: -> \[Help \d\])?$/,
    mayBeNetwork: true,
  },
  { kind: 'summary', pattern: /^Execution failed for task '\S*(?:[Tt]est|[Cc]ompile)\w*'/, followsDetails: false },
  {
    kind: 'error',
    pattern:
      /^(?:Execution failed for task|A problem occurred (?:evaluating|configuring)|Could not determine the dependencies)/,
    detail: /^> (.+)/,
    mayBeNetwork: true,
  },
  { kind: 'mention', pattern: /^\* What went wrong:/, detail: NEXT_LINE },
  {
    kind: 'summary',
    pattern:
      /^(?:> Task \S+ FAILED|FAILURE: Build |(?:\[\w+\] )?BUILD FAIL|\[ERROR\] COMPILATION ERROR|\d+ tests completed, \d+ failed)/,
  },
  { kind: 'exception', pattern: /^(?:Exception in thread "[^"]*"|Caused by:) [\w.$]+/ },
];
