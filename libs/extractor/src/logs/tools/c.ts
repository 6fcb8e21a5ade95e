import { NEXT_LINE, type LinePattern } from '../line-pattern';

export const C: readonly LinePattern[] = [
  // GCC and Clang, and the many compilers that copy their format
  {
    kind: 'error',
    needsFailureWord: true,
    pattern: /^(?:[A-Z]:)?[^\s:]+:\d+(?::\d+)?: (?:fatal )?error:$/,
    detail: NEXT_LINE,
  },
  { kind: 'error', needsFailureWord: true, pattern: /^(?:[A-Z]:)?[^\s:]+:\d+(?::\d+)?: (?:fatal )?error\b/ },
  { kind: 'error', pattern: /: (?:undefined reference to|multiple definition of) / },
  {
    kind: 'error',
    needsFailureWord: true,
    pattern: /^(?:Undefined symbols for architecture|\S*\bld(?:\.\w+)?: (?:error: |cannot find|library not found))/,
  },
  {
    kind: 'summary',
    pattern:
      /^(?:collect2(?:\.exe)?: error: |clang\S*: error: linker command|\d+ errors? generated|compilation terminated|cc1\w*: \w+ warnings being treated)/,
  },
  { kind: 'error', pattern: /^(?:==\d+== ?(?:ERROR|WARNING)|SUMMARY): \w+Sanitizer/ },

  // CMake, Autoconf, Make, Ninja and Bazel
  { kind: 'error', pattern: /^CMake Error(?: at .*| in .*)?:$/, detail: NEXT_LINE },
  {
    kind: 'error',
    pattern: /^(?:CMake Error: |configure: error: |\S*make(?:\[\d+\])?: \*\*\* No rule to make target)/,
  },
  { kind: 'exception', pattern: /^FAILED: \S/, detail: /\berror\b|not found/ },
  {
    kind: 'noise',
    pattern:
      /^(?:\S*make(?:\[\d+\])?: (?:(?:Entering|Leaving) directory|\*\*\* Waiting for|.*\(ignored\)$)|checking .*\.\.\. |-- (?:Performing Test|Looking for) |\[ *\d+(?:%|\/\d+)\] (?:Building|Built|Linking) )/,
  },
  {
    kind: 'summary',
    pattern:
      /^(?:\S*make(?:\[\d+\])?: \*\*\* |ninja: build stopped|-- Configuring incomplete|\S*[Mm]akefile\S*: recipe for target|Errors while running CTest)/,
  },

  // GoogleTest, CTest and Bazel
  { kind: 'test', pattern: /^\[ +FAILED +\] (?<test>[\w/]+\.[\w/]+)/, followsDetails: true },
  { kind: 'test', pattern: /^\d+ - (?<test>\S+) \((?:Failed|Timeout|SEGFAULT|Not Run|\w+ aborted)\)/ },
  { kind: 'test', pattern: /^(?<test>\/\/\S+) +(?:FAILED|TIMEOUT) in / },
  { kind: 'exception', pattern: /^\S+:\d+: (?:Failure|FAILED:)$/, detail: NEXT_LINE },
  { kind: 'noise', pattern: /^\[ +(?:RUN|OK) +\] / },
];
