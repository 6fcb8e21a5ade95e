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
const MAX_FIRST_ORIGINS = 20;

/** `part` is a new report about a run that has been counted. */
export type Novelty = 'new' | 'part' | 'duplicate';

/** Tells new runs from counted ones, for one batch of one repository. */
export class RunDeduplicator {
  private readonly recentKeys: Set<string>;
  private readonly addedKeys: string[] = [];
  private highestRunId: number;
  private firstOrigins: SeenRuns['firstOrigins'];

  constructor(
    private readonly id: string,
    private readonly before: SeenRuns,
    private readonly sealedKeys: SealedKeys,
    private readonly now: number,
  ) {
    this.recentKeys = new Set(before.recentSince + KEY_RETENTION_MS > now ? splitDedupKeys(before.recent) : []);
    this.highestRunId = before.highestRunId;
    this.firstOrigins = before.firstOrigins;
  }

  get hasNewKeys(): boolean {
    return this.addedKeys.length > 0;
  }

  has(run: Run): boolean {
    const keys = this.getKeys(run);
    return this.hasAnyKey(run, keys.lookups) || this.hasJobReport(run, keys);
  }

  /** Remembers the report. */
  add(run: Run): Novelty {
    this.rememberOrigin(run);
    const keys = this.getKeys(run);
    const isKnown = this.hasAnyKey(run, keys.lookups);
    const newParts = keys.part === undefined || this.hasAnyKey(run, [keys.part]) ? [] : [keys.part];
    if (isKnown && newParts.length === 0) return 'duplicate';
    const isCounted = isKnown || this.hasJobReport(run, keys);
    const added = isKnown ? newParts : [...keys.stored, ...newParts];
    for (const key of added) this.recentKeys.add(key);
    this.addedKeys.push(...added);
    if (getNumericRunId(run) > this.highestRunId) this.highestRunId = getNumericRunId(run);
    return isCounted ? 'part' : 'new';
  }

  /** Returns what to store. The recent keys are sealed into a page when they are a day old, or too many. */
  getUpdate(): SeenRunsUpdate {
    const { id, before, now, highestRunId, firstOrigins } = this;
    const aged = before.recentSince + DAY_MS <= now ? sealRecentKeys(id, before) : { seenRuns: before, newPages: [] };
    const seenRuns: SeenRuns = {
      ...aged.seenRuns,
      recent: aged.seenRuns.recent + this.addedKeys.join(''),
      recentSince: aged.seenRuns.recent ? before.recentSince : now,
      highestRunId,
      firstOrigins,
      inheritedPages: before.inheritedPages.filter(({ until }) => until > now),
    };
    if (seenRuns.recent.length < MAX_RECENT_KEYS * DEDUP_KEY_LENGTH) return { seenRuns, newPages: aged.newPages };
    const full = sealRecentKeys(id, seenRuns);
    return { seenRuns: full.seenRuns, newPages: [...aged.newPages, ...full.newPages] };
  }

  private rememberOrigin({ source, origin }: Run): void {
    const known = this.firstOrigins ?? [];
    if (origin === undefined || known.length >= MAX_FIRST_ORIGINS || known.some((first) => first.source === source))
      return;
    this.firstOrigins = [...known, { source, origin }];
  }

  private getKeys(run: Run): DedupKeys {
    const first = this.firstOrigins?.find(({ source }) => source === run.source)?.origin ?? run.origin;
    return getDedupKeys(run, run.origin === first ? undefined : run.origin);
  }

  private hasJobReport(run: Run, { jobReport }: DedupKeys): boolean {
    return jobReport !== undefined && this.hasAnyKey(run, jobReport.lookups) && !this.hasAnyKey(run, jobReport.claimed);
  }

  private hasAnyKey(run: Run, keys: readonly string[]): boolean {
    const pages = getPagesToRead(this.id, this.before, run, this.now).map(({ id }) => this.sealedKeys.get(id));
    return keys.some((key) => this.recentKeys.has(key) || pages.some((sealed) => sealed?.has(key)));
  }
}
