import type { Rejection } from './dead-letters';

/** What became of a batch. The rest of its records were ignored: they are of no concern to this consumer. */
export interface BatchResult {
  readonly rejections: readonly Rejection[];
  readonly applied: number;
  /** They had been applied before. */
  readonly duplicates?: number;
}

/** What became of one event. */
export type EventResult = 'applied' | 'duplicate' | 'ignored';

export function toBatchResult(outcomes: readonly EventResult[], rejections: readonly Rejection[]): BatchResult {
  const count = (wanted: EventResult): number => outcomes.filter((outcome) => outcome === wanted).length;
  return { rejections, applied: count('applied'), duplicates: count('duplicate') };
}

export function mergeBatchResults(parts: readonly BatchResult[]): BatchResult {
  return {
    rejections: parts.flatMap(({ rejections }) => rejections),
    applied: parts.reduce((sum, { applied }) => sum + applied, 0),
    duplicates: parts.reduce((sum, { duplicates = 0 }) => sum + duplicates, 0),
  };
}
