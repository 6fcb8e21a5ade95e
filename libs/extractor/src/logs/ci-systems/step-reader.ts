import type { LineRole, Step } from '../log-line';

export interface MarkedLine {
  /** The text without its mark. It is empty if the line is only a mark. */
  readonly text: string;
  readonly step: Step;
  readonly role?: LineRole;
}

/** Follows one CI system's step marks through a log. */
export interface StepReader {
  /** `raw` still has its escape sequences and hidden marks, and `text` is what is visible. */
  read(raw: string, text: string): MarkedLine;
}

export interface CiSystem {
  /** Returns true for a line that only this system writes. */
  recognizes(raw: string, text: string): boolean;
  /** `step` holds the lines before the first mark. */
  createReader(step: Step): StepReader;
}

export function createStep(phase: Step['phase'], name?: string): Step {
  return { phase, name, hasFailed: false };
}
