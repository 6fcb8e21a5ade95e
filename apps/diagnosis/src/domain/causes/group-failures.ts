/**
 * Decides which of the tickets that share a signature make up a cause. It goes by the times of the runs, and not by when
 * their events arrive. Events may repeat and come in any order.
 */
import { isDeepStrictEqual } from 'node:util';
import { CAUSE_LIMITS } from '@crowsnest/contracts';
import type { CauseMember, MemberRecord, StoredCause } from '@crowsnest/entities';
import type { Settings } from '@crowsnest/settings';
import { addMilliseconds, DAY_MS, latest } from '@crowsnest/utils';
import { maxBy, partition, sortBy } from 'es-toolkit/array';
import { countChange, isEarlier, toFirstMember, type MemberChange } from './membership';

export interface SignatureSnapshot {
  readonly signature: string;
  /** The ids of the tickets whose latest report has not been counted in a cause. */
  readonly waiting: readonly string[];
  /** The signature's latest causes. */
  readonly causes: readonly StoredCause[];
  /** By ticket id. It covers the waiting tickets and those of the reports. */
  readonly records: ReadonlyMap<string, MemberRecord>;
}

export interface MemberReport {
  readonly ticketVersion: number;
  readonly member: CauseMember;
}

export interface GroupingContext {
  readonly settings: Settings['causes'];
  /** The id and the title to use if a cause opens. */
  readonly newCause: Pick<StoredCause, 'id' | 'originalTitle'>;
  readonly now: string;
}

export interface Grouping {
  readonly waiting: string[];
  readonly causeIds: string[];
  /** Only those that have changed. */
  readonly records: ReadonlyMap<string, MemberRecord>;
  /** One step changes at most one cause. */
  readonly cause?: StoredCause;
  readonly changes: readonly MemberChange[];
  /** If false, save this, and call again without reports. */
  readonly isSettled: boolean;
}

/** Each ticket costs up to three of a transaction's 100 writes. */
export const MAX_REPORTS = 25;
const MAX_CHANGED_RECORDS = 30;
const MAX_CLOSED_CAUSES = 4;
/** How late a failure may be reported, and still count together with those that have ended. */
const MAX_DELAY_MS = 7 * DAY_MS;

/** Takes at most `MAX_REPORTS` reports, each of another ticket. */
export function groupFailures(
  snapshot: SignatureSnapshot,
  reports: readonly MemberReport[],
  context: GroupingContext,
): Grouping {
  const records = new Map<string, MemberRecord>();
  const waiting = new Map(
    snapshot.waiting.flatMap((id) => {
      const record = snapshot.records.get(id);
      return record ? [[id, record] as const] : [];
    }),
  );
  for (const { ticketVersion, member } of reports) {
    const known = snapshot.records.get(member.ticketId);
    if (ticketVersion <= (known?.ticketVersion ?? 0)) continue;
    const record = { ticketVersion, latest: member, joined: known?.joined };
    for (const byTicket of [records, waiting]) byTicket.set(member.ticketId, record);
  }

  const causes = new Map(snapshot.causes.map((known) => [known.id, known]));
  /** The red ones go first, so that a cause does not seem to be over halfway. */
  const findNext = (causeId?: string): { record: MemberRecord; target: StoredCause } | undefined => {
    const placed = [...waiting.values()].flatMap((record) => {
      const target = findCause([...causes.values()], record);
      return target && target.id === (causeId ?? target.id) ? { record, target } : [];
    });
    return maxBy(
      placed,
      ({ record: { latest: member } }) => 2 * Number(member.status === 'red') + Number(records.has(member.ticketId)),
    );
  };
  const getCandidates = (): CauseMember[] => [...waiting.values()].filter(isCandidate).map(({ latest }) => latest);

  const opened = findNext() ? undefined : openCause(snapshot.signature, getCandidates(), context);
  if (opened) causes.set(opened.id, opened);
  const causeId = findNext()?.target.id;
  const changes: MemberChange[] = [];
  for (let next = findNext(causeId); next && records.size < MAX_CHANGED_RECORDS; next = findNext(causeId)) {
    const { record, target } = next;
    const change = toChange(record, target);
    waiting.delete(change.after.ticketId);
    records.set(change.after.ticketId, { ...record, joined: { causeId: target.id, member: change.after } });
    if (isDeepStrictEqual(change.before, change.after)) continue;
    changes.push(change);
    causes.set(target.id, countChange(target, change, context.settings.windowMs, context.now));
  }

  const isSettled = !findNext() && findWindowStart(getCandidates(), context.settings) === undefined;
  const [open, closed] = partition([...causes.values()], ({ status }) => status === 'open');
  return {
    waiting: isSettled ? prune(getCandidates()) : [...waiting.keys()],
    causeIds: [...sortBy(closed, ['windowStart']).slice(-MAX_CLOSED_CAUSES), ...open].map(({ id }) => id),
    records,
    cause: changes.length > 0 ? causes.get(causeId ?? '') : undefined,
    changes,
    isSettled,
  };
}

/** A failure after a cause has closed is the start of something new. One that is only reported late is not. */
function findCause(causes: readonly StoredCause[], record: MemberRecord): StoredCause | undefined {
  const own = causes.find(({ id }) => id === record.joined?.causeId);
  if (own && (own.status === 'open' || isCounted(record))) return own;
  if (!isCandidate(record)) return undefined;

  const { firstFailedAt, lastFailedAt, diagnosisId } = record.latest;
  const byStart = sortBy(causes, ['windowStart']);
  // A person may put a ticket in a cause however long it has been red.
  if (diagnosisId === undefined) return byStart.findLast(({ status }) => status === 'open');
  const begun = byStart.filter(({ windowStart }) => lastFailedAt >= windowStart);
  const isDuring = ({ status, lastEndedAt = '' }: StoredCause): boolean =>
    status === 'done' && firstFailedAt <= lastEndedAt;
  return begun.findLast(({ status }) => status === 'open') ?? begun.findLast(isDuring);
}

/** Whether a cause has already counted the failures that the ticket last reported. */
function isCounted({ latest, joined }: MemberRecord): boolean {
  return joined !== undefined && latest.firstFailedAt <= joined.member.lastFailedAt;
}

function isCandidate(record: MemberRecord): boolean {
  const { status } = record.latest;
  return status === 'red' || (status !== 'removed' && !isCounted(record));
}

function toChange({ latest, joined }: MemberRecord, cause: StoredCause): MemberChange {
  const before = joined?.causeId === cause.id ? joined.member : undefined;
  if (!before || latest.firstFailedAt <= before.firstFailedAt) return { before, after: latest };
  // The start of a long run of failures moves too, as the ticket forgets them.
  const isRelapse = before.status !== 'red' || latest.firstFailedAt > before.lastFailedAt;
  const failedAgainAt = isRelapse ? latest.firstFailedAt : before.failedAgainAt;
  return { before, after: { ...latest, firstFailedAt: before.firstFailedAt, ...(failedAgainAt && { failedAgainAt }) } };
}

/** Returns the start of the first window in which enough different repositories failed. */
function findWindowStart(
  members: readonly CauseMember[],
  { minRepos, windowMs }: Settings['causes'],
): string | undefined {
  const failures = members
    .filter(({ diagnosisId }) => diagnosisId !== undefined)
    .flatMap(({ ticketId, firstFailedAt, lastFailedAt }) =>
      [firstFailedAt, lastFailedAt].map((at) => ({ ticketId, at })),
    );
  const latestOfEach = new Map<string, string>();
  for (const { ticketId, at } of sortBy(failures, ['at'])) {
    latestOfEach.set(ticketId, at);
    const start = addMilliseconds(at, -windowMs);
    if ([...latestOfEach.values()].filter((other) => other >= start).length >= minRepos) return start;
  }
  return undefined;
}

/** Returns nothing if too few have failed within a window. The cause has no members yet, but all since then can join. */
function openCause(
  signature: string,
  candidates: readonly CauseMember[],
  { settings, newCause, now }: GroupingContext,
): StoredCause | undefined {
  const windowStart = findWindowStart(candidates, settings);
  if (windowStart === undefined) return undefined;
  const members = candidates.filter(({ lastFailedAt }) => lastFailedAt >= windowStart);
  return {
    ...newCause,
    signature,
    status: 'open',
    title: null,
    note: null,
    assignee: null,
    counts: { red: 0, other: 0, recovered: 0, resolved: 0, removed: 0 },
    teams: [],
    firstMember: toFirstMember(
      members.reduce((best, member) => (isEarlier(member, best, windowStart) ? member : best)),
    ),
    windowStart,
    lastEndedAt: addMilliseconds(windowStart, settings.windowMs),
    createdAt: now,
    updatedAt: now,
  };
}

function prune(candidates: readonly CauseMember[]): string[] {
  const newest = latest(candidates.map(({ lastFailedAt }) => lastFailedAt)) ?? '';
  const recent = candidates.filter(({ lastFailedAt }) => addMilliseconds(lastFailedAt, MAX_DELAY_MS) >= newest);
  return sortBy(recent, ['lastFailedAt'])
    .slice(-CAUSE_LIMITS.waitingRepos)
    .map(({ ticketId }) => ticketId);
}
