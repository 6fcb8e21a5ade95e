import type { LineKind, LineMatch } from './line-pattern';
import type { LogRule } from './log-rules';

/** A part of a log that the CI system marks, such as one command. A log without marks is a single step. */
export interface Step {
  name?: string;
  /** `setup` is the runner's work before the job's own commands, and `cleanup` its work after them. */
  readonly phase: 'setup' | 'script' | 'cleanup';
  hasFailed: boolean;
}

export interface LogLine {
  /** Counts from 1. */
  readonly number: number;
  /** Without colours, timestamps and step marks. */
  readonly text: string;
  /** The text without its indentation, and without the prefix of a tool that relays it. Patterns match this. */
  readonly content: string;
  readonly step: Step;
  readonly kind?: LineKind;
  /** How much the line says by itself, wherever it is in the log. */
  readonly weight: number;
  readonly role?: LineRole;
  readonly match?: LineMatch;
  /** The admin's rule that matches the line. */
  readonly rule?: LogRule;
}

/**
 * What the CI system says about a line: it repeats a `command`, is marked as an `error`, or gives the `exit` status
 * of the step.
 */
export type LineRole = 'command' | 'error' | 'exit';
