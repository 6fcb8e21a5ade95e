import type { Rejection } from './dead-letters';

/** The result of handling a batch. The records that it does not count were ignored as irrelevant to the consumer. */
export interface BatchResult {
  readonly rejections: readonly Rejection[];
  readonly applied: number;
  /** The number of records that had already been applied. */
  readonly duplicates?: number;
}

export type EventResult = 'applied' | 'duplicate' | 'ignored';

export function toBatchResult(results: readonly EventResult[], rejections: readonly Rejection[]): BatchResult {
  const count = (wanted: EventResult): number => results.filter((result) => result === wanted).length;
  return { rejections, applied: count('applied'), duplicates: count('duplicate') };
}

export function mergeBatchResults(parts: readonly BatchResult[]): BatchResult {
  return {
    rejections: parts.flatMap(({ rejections }) => rejections),
    applied: parts.reduce((sum, { applied }) => sum + applied, 0),
    duplicates: parts.reduce((sum, { duplicates = 0 }) => sum + duplicates, 0),
  };
}
