import type { LogLine } from './log-line';

/** The end of a log is always kept, up to this many lines or characters. */
export const TAIL_LINES = 10_000;
const TAIL_CHARACTERS = 2_000_000;

/** Before the end, only this many of the most telling lines are kept, each with the lines around it. */
const MAX_PASSAGES = 100;
const LINES_AROUND = 12;

/** Holds the lines of a log of any length in bounded memory. */
export class LineBuffer {
  private passages: LogLine[] = [];
  private older: LogLine[] = [];
  private newer: LogLine[] = [];
  private newerCharacters = 0;

  add(line: LogLine): void {
    this.newer.push(line);
    this.newerCharacters += line.text.length;
    if (this.newer.length < TAIL_LINES && this.newerCharacters < TAIL_CHARACTERS) return;
    this.passages = keepPassages(this.passages.concat(this.older));
    [this.older, this.newer, this.newerCharacters] = [this.newer, [], 0];
  }

  getLines(): LogLine[] {
    return this.passages.concat(this.older, this.newer);
  }
}

function keepPassages(lines: readonly LogLine[]): LogLine[] {
  const candidates: { index: number; priority: number }[] = [];
  lines.forEach((line, index) => {
    const { step, role } = line;
    const weight = role === 'exit' && step.hasFailed ? 10 : line.weight;
    if (weight > 0) candidates.push({ index, priority: weight * (step.hasFailed ? 4 : 1) });
  });
  // Among equals, the first error is often the cause of the rest, and the last is the one that stopped the build.
  const distanceFromEdge = (index: number): number => Math.min(index, lines.length - index);
  candidates.sort((a, b) => b.priority - a.priority || distanceFromEdge(a.index) - distanceFromEdge(b.index));

  const isKept = new Uint8Array(lines.length);
  for (const { index } of candidates.slice(0, MAX_PASSAGES)) {
    isKept.fill(1, Math.max(0, index - LINES_AROUND), index + LINES_AROUND + 1);
  }
  return lines.filter((_, index) => isKept[index]);
}
