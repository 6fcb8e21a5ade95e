import type { Run } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import { DEDUP_KEY_LENGTH, getDedupKeys, splitDedupKeys, type DedupKeys } from './dedup-keys';
import {
  getNumericRunId,
  getPagesToRead,
  KEY_RETENTION_MS,
  sealRecentKeys,
  type SealedKeys,
  type SeenRuns,
  type SeenRunsUpdate,
} from './seen-runs';

const MAX_RECENT_KEYS = 48;

/** Tells new runs from counted ones, for one batch of one repository. */
export class RunDeduplicator {
  private readonly recentKeys: Set<string>;
  private readonly addedKeys: string[] = [];
  private highestRunId: number;

  constructor(
    private readonly id: string,
    private readonly before: SeenRuns,
    private readonly sealedKeys: SealedKeys,
    private readonly now: number,
  ) {
    this.recentKeys = new Set(before.recentSince + KEY_RETENTION_MS > now ? splitDedupKeys(before.recent) : []);
    this.highestRunId = before.highestRunId;
  }

  get hasNewKeys(): boolean {
    return this.addedKeys.length > 0;
  }

  has(run: Run): boolean {
    const keys = getDedupKeys(run);
    return this.hasAnyKey(run, keys.lookups) || this.hasJobReport(run, keys);
  }

  /** Remembers the run. Returns true if it has not been counted before. */
  add(run: Run): boolean {
    const keys = getDedupKeys(run);
    if (this.hasAnyKey(run, keys.lookups)) return false;
    const isCounted = this.hasJobReport(run, keys);
    for (const key of keys.stored) this.recentKeys.add(key);
    this.addedKeys.push(...keys.stored);
    if (getNumericRunId(run) > this.highestRunId) this.highestRunId = getNumericRunId(run);
    return !isCounted;
  }

  /** Returns what to store. The recent keys are sealed into a page when they are a day old, or too many. */
  getUpdate(): SeenRunsUpdate {
    const { id, before, now, highestRunId } = this;
    const aged = before.recentSince + DAY_MS <= now ? sealRecentKeys(id, before) : { seenRuns: before, newPages: [] };
    const seenRuns: SeenRuns = {
      ...aged.seenRuns,
      recent: aged.seenRuns.recent + this.addedKeys.join(''),
      recentSince: aged.seenRuns.recent ? before.recentSince : now,
      highestRunId,
      inheritedPages: before.inheritedPages.filter(({ until }) => until > now),
    };
    if (seenRuns.recent.length < MAX_RECENT_KEYS * DEDUP_KEY_LENGTH) return { seenRuns, newPages: aged.newPages };
    const full = sealRecentKeys(id, seenRuns);
    return { seenRuns: full.seenRuns, newPages: [...aged.newPages, ...full.newPages] };
  }

  private hasJobReport(run: Run, { jobReport }: DedupKeys): boolean {
    return jobReport !== undefined && this.hasAnyKey(run, jobReport.lookups) && !this.hasAnyKey(run, jobReport.claimed);
  }

  private hasAnyKey(run: Run, keys: readonly string[]): boolean {
    const pages = getPagesToRead(this.id, this.before, run, this.now).map(({ id }) => this.sealedKeys.get(id));
    return keys.some((key) => this.recentKeys.has(key) || pages.some((sealed) => sealed?.has(key)));
  }
}
