import type { LinePattern } from '../line-pattern';

const EXCEPTION = /^(?:E +(?=\S)|(?=[\w.]+(?:Error|Exception)\b))(.+)/;

export const PYTHON: readonly LinePattern[] = [
  // pytest
  {
    kind: 'test',
    pattern: /^(?:FAILED|ERROR)(?: \[[\d.]+s\]| [A-Z]+:)? (?<test>\S+\.py(?:::[^\s[]+(?:\[.*?\](?= - |$))?)?)(?: - |$)/,
  },
  {
    kind: 'test',
    pattern: /^_+ (?:ERROR (?:at \w+ of|collecting) )?(?<test>(?:[\w.]*[Tt]est|\[doctest\] |\S+\.py\b|\w+\[).*?) _+$/,
    detail: EXCEPTION,
  },
  { kind: 'exception', needsFailureWord: true, pattern: /^(?<test>\S+\.py::\S.*?) (?:FAILED|ERROR)\b/ },
  { kind: 'exception', pattern: /^\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (?<test>\S.*)/ },
  {
    kind: 'exception',
    pattern: /^E {2,}(?<headline>(?:[\w.]+(?:Error|Exception)\b|assert |Failed: ).*)/,
    followsDetails: true,
  },
  { kind: 'exception', pattern: /^!{3,} (?<headline>\w.*?) !{3,}$/, followsDetails: true },
  { kind: 'summary', pattern: /^=+ .*\b\d+ (?:failed|errors?)\b.* =+$/ },
  { kind: 'noise', pattern: /^\S+\.py::\S.* (?:PASSED|SKIPPED|XFAIL)\b/ },

  // unittest and nose
  {
    kind: 'test',
    pattern: /^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (?<test>(?:[\w.]+|Failure:.*) \([\w.]+\)|\w+(?:\.\w+)+(?=$|\())/,
    detail: EXCEPTION,
  },
  { kind: 'summary', pattern: /^FAILED \((?:failures|errors|SKIP)=/ },

  // The interpreter, pip, tox and Sphinx
  { kind: 'error', pattern: /^(?:Syntax|Indentation|Tab|Import|ModuleNotFound)Error: /, followsDetails: true },
  // setup-python marks this line of a traceback as the error, but the next one has the message.
  { kind: 'noise', pattern: /^raise [\w.]+\(/ },
  { kind: 'mention', pattern: /^Traceback \(most recent call last\)/ },
  {
    kind: 'summary',
    pattern:
      /^(?:subprocess\.CalledProcessError: |ERROR: +(?:InvocationError|[\w-]+: commands failed)|error: subprocess-exited-with-error)/,
  },
  {
    kind: 'error',
    pattern:
      /^(?:ERROR: )?(?:No matching distribution found|Could not find a version that satisfies|Failed building wheel for|Cannot install .* conflicting)/,
    followsDetails: true,
    mayBeNetwork: true,
  },
  { kind: 'error', pattern: /^(?:Warning, treated as error:|× No solution found)/, detail: /\w/ },
  {
    kind: 'noise',
    pattern: /^(?:Requirement already satisfied|Collecting \S|DEPRECATION: |\S+\.py:\d+: \w*Warning: )/,
  },
];
