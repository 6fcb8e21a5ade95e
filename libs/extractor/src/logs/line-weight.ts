import type { LineKind } from './line-pattern';
import type { LogLine } from './log-line';

export const WEIGHTS: Record<LineKind, number> = {
  infrastructure: 8,
  error: 10,
  test: 10,
  exception: 7,
  summary: 4,
  mention: 3,
  noise: 0,
};
const RULE_WEIGHT = 16;
const ANNOTATION_WEIGHT = 8;
const RED_WEIGHT = 2;

export function getWeight({ kind, role, rule }: Pick<LogLine, 'kind' | 'role' | 'rule'>, isRed: boolean): number {
  if (rule) return RULE_WEIGHT;
  if (kind === 'noise' || role === 'command' || role === 'exit') return 0;
  const weight = kind ? WEIGHTS[kind] : 0;
  if (kind === 'summary') return weight;
  if (role === 'error') return Math.max(weight + 1, ANNOTATION_WEIGHT);
  return isRed && weight < WEIGHTS.exception ? weight + RED_WEIGHT : weight;
}
