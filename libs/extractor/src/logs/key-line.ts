import type { ScoredLine } from './score-lines';

/** Below this score, the last thing that the step printed is a better guess. */
const MIN_SCORE = 2.2;

/** An earlier error that scores nearly as much is more likely the cause than the best one is. */
const NEARLY_BEST = 0.84;

/** Returns the index of the line that best explains the failure, or -1 if there are no lines. */
export function findKeyLine(lines: readonly ScoredLine[]): number {
  const getRank = (line: ScoredLine): number => (line.kind === 'summary' && !line.rule ? line.score / 2 : line.score);
  const bestRank = lines.reduce((best, line) => Math.max(best, getRank(line)), 0);
  if (bestRank < MIN_SCORE) return findLastOutput(lines);

  const best = lines.findLastIndex((line) => getRank(line) === bestRank);
  const { kind, step, rule } = lines[best] as ScoredLine;
  if (rule || (kind !== 'error' && kind !== 'test')) return best;
  return lines.findIndex(
    (line) => line.step === step && ['error', 'test'].includes(line.kind ?? '') && line.score >= NEARLY_BEST * bestRank,
  );
}

/** Prefers what the failed step printed to its command, and that to its exit status. */
function findLastOutput(lines: readonly ScoredLine[]): number {
  const step = lines[0]?.step;
  const isOutput = (line: ScoredLine): boolean => line.step === step && !line.role && /\p{L}{2}/u.test(line.content);
  const choices = [
    lines.findLastIndex((line) => isOutput(line) && line.distanceToEnd < 15 && line.kind === 'mention'),
    lines.findLastIndex((line) => isOutput(line) && line.distanceToEnd < 30 && !line.match),
    lines.findLastIndex((line) => isOutput(line) && line.kind === 'summary'),
    lines.findLastIndex((line) => line.step === step),
  ];
  return choices.find((index) => index >= 0) ?? -1;
}
