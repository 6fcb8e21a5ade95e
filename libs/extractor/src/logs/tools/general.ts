import type { LinePattern } from '../line-pattern';

/** Tried before the patterns of any tool. */
export const GENERAL_NOISE: readonly LinePattern[] = [
  // Tests that pass, whatever their names say
  { kind: 'noise', pattern: /^(?:[✓✔√] |ok \d+\b|PASS(?:ED)?\b)/ },
  { kind: 'noise', pattern: /(?: \.\.\. ok| PASSED| SKIPPED)$/ },
  // Counts of nothing
  {
    kind: 'noise',
    pattern:
      /(?:\b0 (?:failed|failures|errors)\b|\b(?:[Ff]ailed|[Ff]ailures|[Ee]rrors):? +0$)(?<![1-9]\d* (?:fail|error).*)(?!.*[1-9]\d* (?:fail|error))/,
  },
  // A shell's trace, and the output of `time`
  { kind: 'summary', pattern: /^\++ exit [1-9]/, endsScript: true },
  { kind: 'noise', pattern: /^(?:\++ (?:[a-z_[]|\w+=)|(?:real|user|sys)\t\d+m)/ },
  // Stack frames of runtimes and test frameworks
  {
    kind: 'noise',
    pattern:
      /^at (?:.*(?:node_modules[\\/]|\(node:|\(internal\/)|node:|(?:java\.base\/|app\/\/)?(?:java|jdk|sun|junit|org\.(?:junit|gradle|testng|apache\.maven))\.)/,
  },
  // Downloads and installations
  {
    kind: 'noise',
    pattern:
      /^(?:(?:Get|Hit|Ign):\d* ?http|(?:Selecting previously|Preparing to unpack|Unpacking|Setting up|Processing triggers for) \S+.*\.$|(?:remote: )?(?:Counting|Compressing|Receiving|Resolving|Enumerating) (?:objects|deltas))/,
  },
];

/** Tried after the patterns of every tool. */
export const GENERAL: readonly LinePattern[] = [
  {
    kind: 'summary',
    pattern:
      /^(?:(?:ERROR|Error|error): )?(?:Process completed with exit code|[Ss]cript returned exit code|Exited with code|[Ee]xit (?:code|status):? \d|Command (?:failed|exited) with (?:exit )?code|Finished: FAILURE|Build step '.*' marked build as failure|Job failed)/,
  },
  { kind: 'summary', needsFailureWord: true, pattern: /^\W*(?:\w+Error: )?(?:\S+ ){0,2}(?:FAILED|[Ff]ailed)\W*$/ },
  { kind: 'summary', pattern: /^[\w [\]]{0,40}\bexit(?:ed with)? (?:code|status) [1-9]/ },
  {
    kind: 'exception',
    needsFailureWord: true,
    pattern: /^(?:Uncaught )?(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception|Failure)(?: \[\w+\])?:$/,
    detail: /\w/,
  },
  {
    kind: 'exception',
    needsFailureWord: true,
    pattern:
      /^(?:Uncaught )?(?:[\w$]+(?:\.|::))*(?:(?:[A-Z]\w*)?(?:Error|Exception|Failure)(?: \[\w+\])?: |[A-Z]\w+(?:Error|Exception)$)/,
  },
  {
    kind: 'exception',
    pattern:
      /^(?:(?:ERROR|FATAL|[Ff]atal|FAIL(?:ED|URE)?|E)(?::| -) |\[(?:ERROR|FATAL|FAIL(?:ED)?|error)\]:? |[✗✘✕×✖❌] )/,
  },
  { kind: 'exception', needsFailureWord: true, pattern: /^[\w./-]+: (?:fatal )?(?:[Ee]rror|ERROR)\b/ },
  {
    kind: 'exception',
    pattern:
      /: (?:command not found|not found|No such file or directory|Permission denied)$|: syntax error|Segmentation fault|core dumped|Assertion .*failed/,
  },
  { kind: 'exception', pattern: /\bFAIL(?:ED)?\b|❌|\bfailed on line \d|[Tt]imed out after \d/ },
];
