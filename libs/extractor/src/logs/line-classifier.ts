import { toContent } from './clean-line';
import { getWeight } from './line-weight';
import type { LogLine, PlainLine } from './log-line';
import { compileRules, type LogRule } from './log-rules';
import { hasFailureWord, matchLine } from './match-line';

export class LineClassifier {
  private readonly findRule: (text: string) => LogRule | undefined;

  constructor(rules: readonly LogRule[]) {
    this.findRule = compileRules(rules);
  }

  classify({ number, text, step, role, isRed }: PlainLine): LogLine {
    const content = toContent(text);
    const isOutput = role !== 'command';
    const match = isOutput && role !== 'exit' ? matchLine(content) : undefined;
    const rule = isOutput ? this.findRule(text) : undefined;
    const kind = match?.kind;
    return { number, text, content, step, role, kind, weight: getWeight({ kind, role, rule }, isRed), match, rule };
  }

  /** A quick test that most lines fail. It misses a few that `classify` would give a weight, but seldom a whole passage. */
  isSuspect({ text, role, isRed }: PlainLine): boolean {
    return (
      role !== 'command' && (role !== undefined || isRed || hasFailureWord(text) || this.findRule(text) !== undefined)
    );
  }
}
