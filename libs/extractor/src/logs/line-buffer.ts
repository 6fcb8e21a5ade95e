import type { LineClassifier } from './line-classifier';
import { WEIGHTS } from './line-weight';
import type { PlainLine } from './log-line';

/** The end of a log is always kept, up to this many lines or characters. */
export const TAIL_LINES = 8_000;
const TAIL_CHARACTERS = 2_000_000;

/** Before the end, only this many of the highest-weighted lines are kept, each with the lines around it. */
const MAX_PASSAGES = 60;
const LINES_AROUND = 18;
const FAILED_STEP_FACTOR = 4;

/** Holds the lines of a log of any length in bounded memory. */
export class LineBuffer {
  private passages: PlainLine[] = [];
  private older: PlainLine[] = [];
  private newer: PlainLine[] = [];
  private newerCharacters = 0;
  /** The weights of the lines for whose sake the passages are kept. */
  private weights = new Map<PlainLine, number>();

  constructor(private readonly classifier: LineClassifier) {}

  add(line: PlainLine): void {
    this.newer.push(line);
    this.newerCharacters += line.text.length;
    if (this.newer.length < TAIL_LINES && this.newerCharacters < TAIL_CHARACTERS) return;
    this.keepPassages();
    this.older = this.newer;
    this.newer = [];
    this.newerCharacters = 0;
  }

  getLines(): PlainLine[] {
    return this.passages.concat(this.older, this.newer);
  }

  private keepPassages(): void {
    const lines = this.passages.concat(this.older);
    const candidates: { line: PlainLine; index: number; weight: number }[] = [];
    lines.forEach((line, index) => {
      const weight = index < this.passages.length ? this.weights.get(line) : this.weigh(line);
      if (weight) candidates.push({ line, index, weight });
    });
    type Candidate = (typeof candidates)[number];
    const getPriority = ({ line, weight }: Candidate): number =>
      weight * (line.step.hasFailed ? FAILED_STEP_FACTOR : 1);
    // Among equals, the first error is often the cause of the rest, and the last is the one that stopped the build.
    const getDistanceFromEdge = ({ index }: Candidate): number => Math.min(index, lines.length - index);
    const best = candidates
      .sort((a, b) => getPriority(b) - getPriority(a) || getDistanceFromEdge(a) - getDistanceFromEdge(b))
      .slice(0, MAX_PASSAGES);

    const isKept = new Uint8Array(lines.length);
    for (const { index } of best) isKept.fill(1, Math.max(0, index - LINES_AROUND), index + LINES_AROUND + 1);
    this.passages = lines.filter((_, index) => isKept[index]);
    this.weights = new Map(best.map(({ line, weight }) => [line, weight]));
  }

  private weigh(line: PlainLine): number {
    if (line.role === 'exit') return line.step.hasFailed ? WEIGHTS.error : 0;
    return this.classifier.isSuspect(line) ? this.classifier.classify(line).weight : 0;
  }
}
