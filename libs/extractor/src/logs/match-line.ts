import { partition } from 'es-toolkit';
import type { LineMatch, LinePattern } from './line-pattern';
import { C } from './tools/c';
import { DOCKER } from './tools/docker';
import { DOTNET } from './tools/dotnet';
import { GENERAL, GENERAL_NOISE } from './tools/general';
import { GO } from './tools/go';
import { INFRASTRUCTURE } from './tools/infrastructure';
import { JAVASCRIPT } from './tools/javascript';
import { JVM } from './tools/jvm';
import { LINTERS } from './tools/linters';
import { OTHER_LANGUAGES } from './tools/other-languages';
import { PYTHON } from './tools/python';
import { RUBY } from './tools/ruby';
import { RUST } from './tools/rust';

const TOOLS = [JAVASCRIPT, PYTHON, JVM, GO, RUST, C, DOTNET, RUBY, DOCKER, LINTERS, OTHER_LANGUAGES].flat();
const isTest = ({ kind }: LinePattern): boolean => kind === 'test';

/** The first match wins. A test that fails on a network error is still a failed test. */
const PATTERNS = [
  ...GENERAL_NOISE,
  ...TOOLS.filter(isTest),
  ...INFRASTRUCTURE,
  ...TOOLS.filter((pattern) => !isTest(pattern)),
  ...GENERAL,
];

const FAILURE_WORDS =
  /err|fail|fatal|exception|panic|assert|unable|cannot|can't|could ?n|not found|no such|no space|no route|denied|refus|time[d ]*out|unavailable|unreachable|undefined|invalid|missing|exceed|kill|abort|fault|signal|memory|reset by|unknown|expected|too ?many|bad gateway|ENOTFOUND|EAI_AGAIN|ECONN|not known/i;

/** Whole words that suggest a failure, and not parts of names such as `error.c` or `-Werror`. */
const MENTION =
  /(?<![\w/.=-])(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|exception|unable to|cannot|can't|could not|couldn't|not found|no such|denied|refus(?:ed|ing)|timed out|invalid|missing|unexpected|expected|aborted|aborting)(?![\w/=-]|\.\w)/i;

const [ANCHORED, UNANCHORED] = partition(
  PATTERNS,
  ({ pattern, needsFailureWord }) => pattern.source.startsWith('^') && !needsFailureWord,
);

/** Most lines match nothing, and one combined pattern finds that out much faster than a loop does. */
const ANY_ANCHORED = new RegExp(
  `^(?:${ANCHORED.map(({ pattern }) => pattern.source.slice(1).replace(/\(\?<\w+>/g, '(?:')).join('|')})`,
);

const MENTIONED: LineMatch = { kind: 'mention' };

export function hasFailureWord(text: string): boolean {
  return FAILURE_WORDS.test(text);
}

export function matchLine(content: string): LineMatch | undefined {
  const isSuspect = hasFailureWord(content);
  const hasKnownStart = ANY_ANCHORED.test(content);
  if (!isSuspect && !hasKnownStart) return undefined;
  for (const candidate of isSuspect ? (hasKnownStart ? PATTERNS : UNANCHORED) : ANCHORED) {
    const found = candidate.pattern.exec(content);
    if (found) return found.groups ? { ...candidate, groups: found.groups } : candidate;
  }
  return isSuspect && MENTION.test(content) ? MENTIONED : undefined;
}
