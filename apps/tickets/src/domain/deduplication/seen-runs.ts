/**
 * Remembers which runs a repository has counted. The newest deduplication keys are kept in the repository's state, and
 * older ones are sealed into pages that never change. So a batch writes no item for each run, and a run whose id is
 * higher than any in the pages needs no lookup. Times here are epoch milliseconds.
 */
import { LIMITS, type Run } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';

export interface SeenRuns {
  /** Deduplication keys, concatenated. All were added within a day of `recentSince`. */
  readonly recent: string;
  readonly recentSince: number;
  /** The number of sealed pages. */
  readonly pages: number;
  readonly highestRunId: number;
  readonly highestSealedRunId: number;
  readonly inheritedPages: readonly InheritedPages[];
  /** Each source's first origin, whose runs share their keys with the reports that name no origin. */
  readonly firstOrigins?: readonly { readonly source: string; readonly origin: string }[];
}

/** The first `pages` pages of the repository `id`. */
export interface PageRange {
  readonly id: string;
  readonly pages: number;
}

/** Another repository's pages, which hold the runs that went there before a merge or before a name moved here. */
export interface InheritedPages extends PageRange {
  readonly until: number;
  /** True if only the name moved. A run that carries its repository's id cannot be in such pages. */
  readonly onlyByName: boolean;
}

export interface RunPage {
  readonly id: string;
  readonly page: number;
  /** Deduplication keys, concatenated. */
  readonly keys: string;
  readonly keepUntil: number;
}

export interface SeenRunsUpdate {
  readonly seenRuns: SeenRuns;
  readonly newPages: readonly RunPage[];
}

/** The keys in the pages that were read, by repository id. */
export type SealedKeys = ReadonlyMap<string, ReadonlySet<string>>;

export const NO_SEEN_RUNS: SeenRuns = {
  recent: '',
  recentSince: 0,
  pages: 0,
  highestRunId: -1,
  highestSealedRunId: -1,
  inheritedPages: [],
};

export const KEY_RETENTION_MS = (LIMITS.deduplicationDays + 1) * DAY_MS;
const MAX_INHERITED_RANGES = 200;

/** Returns the pages that could hold one of this run's keys. */
export function getPagesToRead(id: string, seenRuns: SeenRuns, run: Run, now: number): PageRange[] {
  const couldBeSealed = seenRuns.pages > 0 && !(getNumericRunId(run) > seenRuns.highestSealedRunId);
  const inherited = seenRuns.inheritedPages.filter(
    ({ until, onlyByName }) => until > now && !(onlyByName && run.repoId),
  );
  return couldBeSealed ? [{ id, pages: seenRuns.pages }, ...inherited] : inherited;
}

/** Moves the recent keys into a new page. */
export function sealRecentKeys(id: string, seenRuns: SeenRuns): SeenRunsUpdate {
  if (!seenRuns.recent) return { seenRuns, newPages: [] };
  const page = seenRuns.pages + 1;
  return {
    seenRuns: { ...seenRuns, recent: '', pages: page, highestSealedRunId: seenRuns.highestRunId },
    newPages: [{ id, page, keys: seenRuns.recent, keepUntil: seenRuns.recentSince + KEY_RETENTION_MS }],
  };
}

/** Lets `target` recognize the runs that `source` has counted. The recent keys of `source` must have been sealed. */
export function inheritPages(
  target: { id: string; seenRuns: SeenRuns },
  source: { id: string; seenRuns: SeenRuns },
  onlyByName: boolean,
  now: number,
): SeenRuns {
  const own = { id: source.id, pages: source.seenRuns.pages, until: now + KEY_RETENTION_MS, onlyByName };
  const passedOn = source.seenRuns.inheritedPages.map((range) => ({
    ...range,
    onlyByName: range.onlyByName || onlyByName,
  }));
  const all = [...target.seenRuns.inheritedPages, ...passedOn, own]
    .filter(({ id, pages }) => id !== target.id && pages > 0)
    .sort((a, b) => a.until - b.until);
  // Among ranges of the same repository and kind, the one that expires last is kept.
  const distinct = new Map(all.map((range) => [`${range.id} ${range.onlyByName}`, range]));
  const firstOrigins = [
    ...(target.seenRuns.firstOrigins ?? []),
    ...(onlyByName ? [] : (source.seenRuns.firstOrigins ?? [])),
  ];
  return { ...target.seenRuns, firstOrigins, inheritedPages: [...distinct.values()].slice(-MAX_INHERITED_RANGES) };
}

/** Returns NaN unless the id is a number. Rounding a 64-bit id never makes it greater than an equal one. */
export function getNumericRunId({ runId = '', parentRunId: id = runId }: Pick<Run, 'runId' | 'parentRunId'>): number {
  return /^\d{1,20}$/.test(id) ? Number(id) : NaN;
}
