/** What a ticket's changes do to the counts of a cause. */
import { CAUSE_LIMITS, getPriority, type Ticket, type TicketSignature } from '@crowsnest/contracts';
import type { CauseMember, StoredCause } from '@crowsnest/entities';
import { addMilliseconds, earliest, latest } from '@crowsnest/utils';
import { omitBy } from 'es-toolkit/object';

export interface MemberChange {
  readonly before?: CauseMember;
  readonly after: CauseMember;
}

export function toMember(ticket: Ticket, found: TicketSignature): CauseMember {
  const { firstFailedAt, lastFailedAt, endedAt, failureIds, diagnosisId, headline, runs } = found;
  // A repository has not recovered if something else has kept it red all along.
  const hasStayedRed = ticket.redSince !== null && (endedAt === undefined || ticket.redSince <= endedAt);
  const status = found.status === 'recovered' && hasStayedRed ? 'other' : found.status;
  return {
    ticketId: ticket.id,
    repo: ticket.repo,
    team: ticket.team,
    priority: getPriority(ticket),
    isSnoozed: ticket.snoozedUntil !== null,
    status,
    firstFailedAt,
    lastFailedAt,
    failureIds,
    runs,
    ...omitBy({ endedAt, diagnosisId, headline }, (value) => value === undefined),
  };
}

export function countChange(
  cause: StoredCause,
  { before, after }: MemberChange,
  windowMs: number,
  now: string,
): StoredCause {
  const counts = { ...cause.counts };
  if (before) counts[before.status]--;
  counts[after.status]++;
  const hasEnded = after.status !== 'red' && (before?.status ?? 'red') === 'red';
  const failedAt = earliest([after.firstFailedAt, after.lastFailedAt].filter((at) => at >= cause.windowStart));
  const windowStart =
    earliest([cause.windowStart, failedAt && addMilliseconds(failedAt, -windowMs)]) ?? cause.windowStart;
  return {
    ...cause,
    counts,
    windowStart,
    status: counts.red > 0 ? 'open' : 'done',
    teams: countTeam(countTeam(cause.teams, before, -1), after, 1),
    firstMember: mergeFirstMember(cause.firstMember, after, windowStart),
    lastEndedAt: hasEnded ? latest([cause.lastEndedAt, after.endedAt ?? now]) : cause.lastEndedAt,
    updatedAt: now,
  };
}

/** A ticket that was failing long before the others comes after them. One that a person put in has no log to show. */
export function isEarlier(a: StoredCause['firstMember'], b: StoredCause['firstMember'], windowStart: string): boolean {
  const getKey = ({ diagnosisId, firstFailedAt, repo }: StoredCause['firstMember']): string =>
    `${Number(diagnosisId === undefined)} ${Number(firstFailedAt < windowStart)} ${firstFailedAt} ${repo}`;
  return getKey(a) < getKey(b);
}

export function toFirstMember({
  ticketId,
  repo,
  firstFailedAt,
  diagnosisId,
  headline,
}: CauseMember): StoredCause['firstMember'] {
  return { ticketId, repo, firstFailedAt, diagnosisId, headline };
}

/** The first repository's later failures do not replace its first, but it may have a new name. */
function mergeFirstMember(
  first: StoredCause['firstMember'],
  member: CauseMember,
  windowStart: string,
): StoredCause['firstMember'] {
  if (member.status === 'removed') return first;
  if (isEarlier(member, first, windowStart)) return toFirstMember(member);
  return member.ticketId === first.ticketId ? { ...first, repo: member.repo } : first;
}

function countTeam(teams: StoredCause['teams'], member: CauseMember | undefined, change: number): StoredCause['teams'] {
  if (!member?.team || member.status === 'removed') return teams;
  const counts = new Map(teams);
  if (!counts.has(member.team) && counts.size >= CAUSE_LIMITS.teams) return teams;
  counts.set(member.team, (counts.get(member.team) ?? 0) + change);
  return [...counts].filter(([, count]) => count > 0);
}
