/** An admin's own patterns. They run on RE2, which takes linear time whatever the pattern is. */
import type { LogRule as FullLogRule } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import { RE2JS } from 're2js';

export type LogRule = Pick<FullLogRule, 'id' | 'pattern' | 'title' | 'category'>;

/** The time to match a line grows with the size of the compiled pattern, which repetitions multiply. */
const MAX_PROGRAM_SIZE = 1_000;

/** Returns the reason why a pattern cannot be used, if there is one. */
export function checkRulePattern(pattern: string): string | undefined {
  try {
    const compiled = RE2JS.compile(pattern);
    if (compiled.programSize() > MAX_PROGRAM_SIZE) return 'is too complex. Use smaller counts in repetitions';
    return compiled.test('') ? 'matches an empty line, and so would match every log' : undefined;
  } catch (error) {
    return `is not a valid RE2 expression, which has no lookarounds or backreferences (${errorMessage(error)})`;
  }
}

/** Returns a function that finds the first rule that matches a line. */
export function compileRules(rules: readonly LogRule[]): (text: string) => LogRule | undefined {
  const compiled = rules.map((rule) => ({ rule, expression: RE2JS.compile(rule.pattern) }));
  return (text) => compiled.find(({ expression }) => expression.test(text))?.rule;
}
