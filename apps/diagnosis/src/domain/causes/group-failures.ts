/**
 * Decides which of the tickets that share a signature make up a cause. It goes by the times of the runs, and not by when
 * their events arrive. Events may repeat and come in any order.
 */
import { isDeepStrictEqual } from 'node:util';
import { CAUSE_LIMITS } from '@crowsnest/contracts';
import type { CauseMember, MemberRecord, StoredCause, WaitingMember } from '@crowsnest/entities';
import type { Settings } from '@crowsnest/settings';
import { addMilliseconds, DAY_MS, latest } from '@crowsnest/utils';
import { maxBy, sortBy } from 'es-toolkit/array';
import { countChange, isEarlier, toFirstMember, type MemberChange } from './membership';

export interface SignatureSnapshot {
  readonly signature: string;
  readonly waiting: readonly WaitingMember[];
  /** The signature's latest cause. */
  readonly cause?: StoredCause;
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
  readonly waiting: WaitingMember[];
  readonly cause?: StoredCause;
  /** Only those that have changed. */
  readonly records: ReadonlyMap<string, MemberRecord>;
  /** The changes to the members of `cause`. */
  readonly changes: readonly MemberChange[];
  /** If false, save this, and call again without reports. */
  readonly isSettled: boolean;
}

/** Each ticket costs up to three of a transaction's 100 writes. */
export const MAX_REPORTS = 25;
const MAX_CHANGED_RECORDS = 30;
/** How late a failure may be reported, and still count together with those that have ended. */
const MAX_DELAY_MS = 7 * DAY_MS;

/** Takes at most `MAX_REPORTS` reports, each of another ticket. */
export function groupFailures(
  snapshot: SignatureSnapshot,
  reports: readonly MemberReport[],
  context: GroupingContext,
): Grouping {
  const waiting = new Map(
    snapshot.waiting.filter(({ ticketId }) => snapshot.records.has(ticketId)).map((entry) => [entry.ticketId, entry]),
  );
  const records = new Map<string, MemberRecord>();
  const changes: MemberChange[] = [];
  let { cause } = snapshot;

  const join = (target: StoredCause, record: MemberRecord): StoredCause => {
    const { latest: member, joined } = record;
    const before = joined?.causeId === target.id ? joined.member : undefined;
    const after =
      before && before.firstFailedAt < member.firstFailedAt
        ? { ...member, firstFailedAt: before.firstFailedAt }
        : member;
    waiting.delete(member.ticketId);
    records.set(member.ticketId, { ...record, joined: { causeId: target.id, member: after } });
    if (isDeepStrictEqual(before, after)) return target;
    changes.push({ before, after });
    return countChange(target, { before, after }, context.now);
  };

  for (const { ticketVersion, member } of reports) {
    const { ticketId, status, firstFailedAt, lastFailedAt } = member;
    const { ticketVersion: knownVersion = 0, joined } = snapshot.records.get(ticketId) ?? {};
    if (ticketVersion <= knownVersion) continue;
    const record = { ticketVersion, latest: member, joined };
    records.set(ticketId, record);

    const isCounted = joined !== undefined && firstFailedAt <= joined.member.lastFailedAt;
    const isInCause = cause && joined?.causeId === cause.id && (isCounted || cause.status === 'open');
    if (cause && isInCause) cause = join(cause, record);
    else if (status === 'removed' || (isCounted && status !== 'red')) waiting.delete(ticketId);
    else waiting.set(ticketId, { ticketId, status, firstFailedAt, lastFailedAt });
  }

  const getRecord = (id: string): MemberRecord => (records.get(id) ?? snapshot.records.get(id)) as MemberRecord;
  const findNext = (): WaitingMember | undefined =>
    maxBy(
      [...waiting.values()].filter((entry) => cause && canJoin(cause, entry)),
      (entry) => 2 * Number(entry.status === 'red') + Number(records.has(entry.ticketId)),
    );
  const findWindow = (): string | undefined =>
    cause?.status === 'open' ? undefined : findWindowStart([...waiting.values()], context.settings);

  const windowStart = changes.length === 0 && !findNext() ? findWindow() : undefined;
  if (windowStart)
    cause = openCause(
      snapshot.signature,
      [...waiting.keys()].map((id) => getRecord(id).latest),
      windowStart,
      context,
    );
  for (let next = findNext(); cause && next && records.size < MAX_CHANGED_RECORDS; next = findNext()) {
    cause = join(cause, getRecord(next.ticketId));
  }
  const isSettled = !findNext() && !findWindow();
  return {
    waiting: isSettled ? prune([...waiting.values()]) : [...waiting.values()],
    cause,
    records,
    changes,
    isSettled,
  };
}

/** A failure after a cause has closed is the start of something new. One that is only reported late is not. */
function canJoin({ status, lastEndedAt = '', windowStart }: StoredCause, entry: WaitingMember): boolean {
  const isInTime = status === 'open' || entry.firstFailedAt <= lastEndedAt;
  return isInTime && (entry.status === 'red' || entry.lastFailedAt >= windowStart);
}

/** Returns the start of the first window in which enough different repositories failed. */
function findWindowStart(
  waiting: readonly WaitingMember[],
  { minRepos, windowMs }: Settings['causes'],
): string | undefined {
  const failures = sortBy(
    waiting.flatMap(({ ticketId, firstFailedAt, lastFailedAt }) =>
      [firstFailedAt, lastFailedAt].map((at) => ({ ticketId, at })),
    ),
    ['at'],
  );
  const latestOfEach = new Map<string, string>();
  for (const { ticketId, at } of failures) {
    latestOfEach.set(ticketId, at);
    const start = addMilliseconds(at, -windowMs);
    if ([...latestOfEach.values()].filter((other) => other >= start).length >= minRepos) return start;
  }
  return undefined;
}

/** It has no members yet. Every waiting failure that is red, or that is not older than the window, can join it. */
function openCause(
  signature: string,
  waiting: readonly CauseMember[],
  windowStart: string,
  { newCause, now }: GroupingContext,
): StoredCause {
  const first = waiting
    .filter(({ status, lastFailedAt }) => status === 'red' || lastFailedAt >= windowStart)
    .reduce((best, member) => (isEarlier(member, best) ? member : best));
  return {
    ...newCause,
    signature,
    status: 'open',
    title: null,
    note: null,
    assignee: null,
    counts: { red: 0, other: 0, recovered: 0, resolved: 0, removed: 0 },
    teams: [],
    firstMember: toFirstMember(first),
    windowStart,
    lastEndedAt: latest(waiting.map(({ firstFailedAt }) => firstFailedAt)),
    createdAt: now,
    updatedAt: now,
  };
}

function prune(waiting: readonly WaitingMember[]): WaitingMember[] {
  const newest = latest(waiting.map(({ lastFailedAt }) => lastFailedAt)) ?? '';
  const kept = waiting.filter(
    ({ status, lastFailedAt }) => status === 'red' || addMilliseconds(lastFailedAt, MAX_DELAY_MS) >= newest,
  );
  return sortBy(kept, ['lastFailedAt']).slice(-CAUSE_LIMITS.waitingRepos);
}
