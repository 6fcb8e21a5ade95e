import type { LineKind, LineMatch } from './line-pattern';
import type { LogRule } from './log-rules';

/** A part of a log that the CI system marks, such as one command. A log without marks is a single step. */
export interface Step {
  name?: string;
  /** `setup` is the runner's work before the job's own commands, and `cleanup` its work after them. */
  readonly phase: 'setup' | 'script' | 'cleanup';
  hasFailed: boolean;
}

/** A line as it is kept while the log streams in. */
export interface PlainLine {
  /** Counts from 1. */
  readonly number: number;
  /** Without colours, timestamps and step marks. */
  readonly text: string;
  readonly step: Step;
  readonly role?: LineRole;
  readonly isRed: boolean;
}

/** A line that has been matched against the patterns. */
export interface LogLine extends Omit<PlainLine, 'isRed'> {
  /** The text without its indentation, and without the prefix of a tool that relays it. Patterns match this. */
  readonly content: string;
  readonly kind?: LineKind;
  /** How much the line says by itself, wherever it is in the log. */
  readonly weight: number;
  readonly match?: LineMatch;
  /** The admin's rule that matches the line. */
  readonly rule?: LogRule;
}

/**
 * What the CI system says about a line: it repeats a `command`, is marked as an `error`, or gives the `exit` status
 * of the step.
 */
export type LineRole = 'command' | 'error' | 'exit';
