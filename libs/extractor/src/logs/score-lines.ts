/** Scores each line of the failed steps by how likely it is to explain the failure. */
import { getFingerprint } from './fingerprint';
import { WEIGHTS } from './line-weight';
import type { LogLine, PlainLine, Step } from './log-line';

/** The distance that is assumed for the output of a script's exit traps. */
const AFTER_THE_END = 100;

/** A later failure often follows from the first. */
const LATER_STEP_FACTOR = 0.8;
const BASELINE_FACTOR = 0.5;

export interface ScoredLine extends LogLine {
  readonly score: number;
  /** The number of lines between this one and the end of its step. */
  readonly distanceToEnd: number;
}

export function selectFailedSteps(lines: readonly PlainLine[]): PlainLine[] {
  const steps = lines.map(({ step }) => step).filter((step, index, all) => step !== all[index - 1]);
  const isOfJob = ({ phase }: Step): boolean => phase !== 'cleanup';
  const failed = steps.filter(({ hasFailed }) => hasFailed);
  // Without a verdict, the job was cut off in its last step, or the log has no marks.
  const choices = [failed.filter(isOfJob), failed, steps.filter(isOfJob).slice(-1), steps.slice(-1)];
  const chosen = new Set(choices.find(({ length }) => length > 0));
  return lines.filter(({ step }) => chosen.has(step));
}

export function scoreLines(lines: readonly LogLine[], baseline: ReadonlySet<number>): ScoredLine[] {
  const stepEnds = new Map<Step, number>();
  lines.forEach(({ step }, index) => stepEnds.set(step, index));
  lines.forEach(({ step, match }, index) => match?.endsScript && stepEnds.set(step, index));
  const timesSeen = new Map<number, number>();

  const getScore = (line: LogLine, distanceToEnd: number): number => {
    const fingerprint = getFingerprint(line.content);
    const repeats = timesSeen.get(fingerprint) ?? 0;
    timesSeen.set(fingerprint, repeats + 1);
    return (
      line.weight *
      (line.step === lines[0]?.step ? 1 : LATER_STEP_FACTOR) *
      getPositionFactor(line.weight, distanceToEnd) *
      getRepeatFactor(line, repeats) *
      (baseline.has(fingerprint) && !line.rule ? BASELINE_FACTOR : 1)
    );
  };

  return lines.map((line, index) => {
    const { number, text, content, step, role, kind, weight, match, rule } = line;
    const end = stepEnds.get(step) ?? index;
    const distanceToEnd = index <= end ? end - index : AFTER_THE_END;
    const score = weight > 0 ? getScore(line, distanceToEnd) : 0;
    // Spreading `line` here would take a third of the time to read a log.
    return { number, text, content, step, role, kind, weight, match, rule, score, distanceToEnd };
  });
}

/** The step went on after a line that is far from its end. The weaker the line, the more that counts against it. */
function getPositionFactor(weight: number, distanceToEnd: number): number {
  const floor = weight >= WEIGHTS.error ? 0.85 : weight >= WEIGHTS.exception ? 0.5 : 0.35;
  return floor + (1 - floor) * Math.exp(-distanceToEnd / 80);
}

function getRepeatFactor(line: LogLine, repeats: number): number {
  if (repeats === 0) return 1;
  // The last of several attempts is the one that stopped the step.
  return line.kind === 'infrastructure' || line.role === 'error' ? 0.95 : Math.max(0.5, 0.9 - 0.05 * repeats);
}
