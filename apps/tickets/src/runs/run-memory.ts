/**
 * Which runs a repository has counted. The newest marks travel in its state, and older ones are sealed into pages
 * that never change. So a batch writes no item per run, and a run id above any in the pages needs no look-up.
 */
import { LIMITS, type Run } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import { MARK_LENGTH, marksOf, splitMarks, type RunMarks } from './run-marks';

export interface RunMemory {
  /** Marks, joined. All were left within a day of `recentSince`. */
  readonly recent: string;
  readonly recentSince: number;
  readonly pages: number;
  readonly highestRunId: number;
  readonly highestSealedRunId: number;
  readonly bequests: readonly Bequest[];
}

/** The first `pages` pages of the repository `id`. */
export interface PageRange {
  readonly id: string;
  readonly pages: number;
}

/** Another repository's pages, for runs that went there before a merge, or before a name changed hands. */
export interface Bequest extends PageRange {
  readonly until: number;
  /** A run that carries its repository's id was never counted under a namesake. */
  readonly onlyByName: boolean;
}

export interface RunPage {
  readonly id: string;
  readonly page: number;
  readonly marks: string;
  /** In epoch milliseconds, like every time here. */
  readonly keepUntil: number;
}

export interface Remembered {
  readonly memory: RunMemory;
  readonly sealed: readonly RunPage[];
}

/** The marks in the pages that were read, by repository id. */
export type SealedMarks = ReadonlyMap<string, ReadonlySet<string>>;

export const EMPTY_MEMORY: RunMemory = {
  recent: '',
  recentSince: 0,
  pages: 0,
  highestRunId: -1,
  highestSealedRunId: -1,
  bequests: [],
};

const KEEP_MS = (LIMITS.runMemoryDays + 1) * DAY_MS;
const MAX_RECENT_MARKS = 48;
const MAX_BEQUESTS = 200;

/** The pages in which this run's mark could be. */
export function pagesToRead(id: string, memory: RunMemory, run: Run, now: number): PageRange[] {
  const couldBeSealed = memory.pages > 0 && !(numericId(run) > memory.highestSealedRunId);
  const bequests = memory.bequests.filter(({ until, onlyByName }) => until > now && !(onlyByName && run.repoId));
  return couldBeSealed ? [{ id, pages: memory.pages }, ...bequests] : bequests;
}

/** Tells new runs from counted ones, and remembers the new. */
export class RunSieve {
  private readonly recent: Set<string>;
  private readonly added: string[] = [];
  private highestRunId: number;

  constructor(
    private readonly id: string,
    private readonly before: RunMemory,
    private readonly sealedMarks: SealedMarks,
    private readonly now: number,
  ) {
    this.recent = new Set(before.recentSince + KEEP_MS > now ? splitMarks(before.recent) : []);
    this.highestRunId = before.highestRunId;
  }

  get hasLearnt(): boolean {
    return this.added.length > 0;
  }

  knows(run: Run): boolean {
    const marks = marksOf(run);
    return this.holdsAny(run, marks.seeks) || this.hasStandIn(run, marks);
  }

  /** True the first time only. */
  admit(run: Run): boolean {
    const marks = marksOf(run);
    if (this.holdsAny(run, marks.seeks)) return false;
    const isCounted = this.hasStandIn(run, marks);
    for (const mark of marks.leaves) this.recent.add(mark);
    this.added.push(...marks.leaves);
    if (numericId(run) > this.highestRunId) this.highestRunId = numericId(run);
    return !isCounted;
  }

  remembered(): Remembered {
    const { id, before, now, highestRunId } = this;
    const aged = before.recentSince + DAY_MS <= now ? seal(id, before) : { memory: before, sealed: [] };
    const memory: RunMemory = {
      ...aged.memory,
      recent: aged.memory.recent + this.added.join(''),
      recentSince: aged.memory.recent ? before.recentSince : now,
      highestRunId,
      bequests: before.bequests.filter(({ until }) => until > now),
    };
    const full = memory.recent.length >= MAX_RECENT_MARKS * MARK_LENGTH ? seal(id, memory) : { memory, sealed: [] };
    return { memory: full.memory, sealed: [...aged.sealed, ...full.sealed] };
  }

  private hasStandIn(run: Run, { standIn }: RunMarks): boolean {
    return standIn !== undefined && this.holdsAny(run, standIn.report) && !this.holdsAny(run, standIn.taken);
  }

  private holdsAny(run: Run, sought: readonly string[]): boolean {
    const pages = pagesToRead(this.id, this.before, run, this.now).map(({ id }) => this.sealedMarks.get(id));
    return sought.some((mark) => this.recent.has(mark) || pages.some((marks) => marks?.has(mark)));
  }
}

export function seal(id: string, memory: RunMemory): Remembered {
  if (!memory.recent) return { memory, sealed: [] };
  const page = memory.pages + 1;
  return {
    memory: { ...memory, recent: '', pages: page, highestSealedRunId: memory.highestRunId },
    sealed: [{ id, page, marks: memory.recent, keepUntil: memory.recentSince + KEEP_MS }],
  };
}

/** `giver` must have been sealed. */
export function inherit(
  heir: { id: string; memory: RunMemory },
  giver: { id: string; memory: RunMemory },
  onlyByName: boolean,
  now: number,
): RunMemory {
  const own: Bequest = { id: giver.id, pages: giver.memory.pages, until: now + KEEP_MS, onlyByName };
  const passedOn = giver.memory.bequests.map((bequest) => ({
    ...bequest,
    onlyByName: bequest.onlyByName || onlyByName,
  }));
  const all = [...heir.memory.bequests, ...passedOn, own].filter(({ id, pages }) => id !== heir.id && pages > 0);
  // Of those alike, the one that reaches furthest stays.
  all.sort((a, b) => a.until - b.until);
  const distinct = new Map(all.map((bequest) => [`${bequest.id} ${bequest.onlyByName}`, bequest]));
  return { ...heir.memory, bequests: [...distinct.values()].slice(-MAX_BEQUESTS) };
}

/** NaN unless the id is a number. Rounding a 64-bit id never makes it greater than an equal one. */
function numericId({ runId = '' }: Run): number {
  return /^\d{1,20}$/.test(runId) ? Number(runId) : NaN;
}
