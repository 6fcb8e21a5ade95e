/** How a file in `tools` describes what a tool prints. */

export type LineKind =
  /** Names a fault of the machine, the network or a service, and not of the code. */
  | 'infrastructure'
  /** Names a fault in the code, and stops the build: a compiler's or a linter's error. */
  | 'error'
  /** Starts the report of a test that failed. */
  | 'test'
  /** Names a fault, but programs that go on to succeed print such lines too. */
  | 'exception'
  /** Says that something failed, but not why. The reason is usually just above it. */
  | 'summary'
  /** Has a word such as "error" in it, and matches no pattern. */
  | 'mention'
  /** Never helps to explain a failure. */
  | 'noise';

export interface LinePattern {
  readonly kind: LineKind;
  /**
   * Matches a line without its indentation. For speed, a pattern that does not start with `^` is tried only on lines
   * that have one of the `FAILURE_WORDS`.
   *
   * The group `test` names a failed test, after the group `suite` if there is one. The group `headline` is the part
   * of the line that is worth quoting.
   */
  readonly pattern: RegExp;
  /** Makes a slow pattern that starts with `^` wait for one of the `FAILURE_WORDS` too. */
  readonly needsFailureWord?: boolean;
  /** Matches a line shortly after this one that completes the headline. Its first group, if any, is quoted. */
  readonly detail?: RegExp;
  /** Finds the detail among the lines above this one. It is also given this line and the following ones. */
  readonly findEarlierDetail?: (above: readonly string[], rest: readonly string[]) => string | undefined;
  /** Matches a next line that gives the place in the source, in its first group. The line is then an `error`. */
  readonly location?: RegExp;
  /** Matches the nearest line above that has the name of the file, for tools that list their findings by file. */
  readonly heading?: RegExp;
  /** For a test whose name is spread over several lines. It is given this line and the following ones. */
  readonly readTest?: (lines: readonly string[]) => string | undefined;
  /** True if the details are printed before this line, as a Python traceback is. */
  readonly followsDetails?: boolean;
  /** True if the script stops at this line, so that only its exit traps print anything later. */
  readonly endsScript?: boolean;
  /** True for an error that a tool also gives if it cannot reach a server. */
  readonly mayBeNetwork?: boolean;
}

export interface LineMatch extends Omit<LinePattern, 'pattern'> {
  readonly groups?: Readonly<Partial<Record<string, string>>>;
}

export const NEXT_LINE = /\w/;
