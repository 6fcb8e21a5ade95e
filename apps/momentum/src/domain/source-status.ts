import type { RadarSource, SourceStatus } from '@crowsnest/contracts';

/**
 * How much of a source a listing holds. `partial` means that repositories moved between its pages while they were read,
 * so that one may have been missed.
 */
export type Coverage = 'complete' | 'partial' | 'cutOff' | 'incomplete';

export interface SourceState {
  readonly source: RadarSource;
  readonly listed_at: Date | null;
  readonly coverage: Coverage | null;
  readonly candidate_count: number;
  readonly error: string | null;
}

export function toSourceStatus(row: SourceState, unreadCount: number): SourceStatus {
  return {
    ...describe(row),
    listedAt: row.listed_at?.toISOString() ?? null,
    candidateCount: row.candidate_count,
    unreadCount,
  };
}

function describe({ source, coverage, candidate_count, error }: SourceState): Pick<SourceStatus, 'state' | 'message'> {
  if (error !== null) return { state: 'failed', message: `${error}. The radar keeps its entries.` };
  if (coverage === 'incomplete')
    return {
      state: 'incomplete',
      message: 'GitHub marked its results as incomplete. The radar keeps its entries until a search is complete.',
    };
  if (coverage !== 'cutOff') return { state: coverage ? 'ok' : 'pending', message: null };
  const which = source.owner
    ? 'that were pushed to last'
    : source.starredBy
      ? 'that were starred last'
      : 'that come first. Narrow the search to follow all';
  return {
    state: 'cutOff',
    message: `The list is cut off. Crowsnest follows the ${candidate_count.toLocaleString('en')} repositories ${which}.`,
  };
}
