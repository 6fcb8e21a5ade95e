/** What a ticket's changes do to the counts of a cause. */
import { CAUSE_LIMITS, getPriority, type Ticket, type TicketSignature } from '@crowsnest/contracts';
import type { CauseMember, StoredCause } from '@crowsnest/entities';
import { latest } from '@crowsnest/utils';
import { omitBy } from 'es-toolkit/object';

export interface MemberChange {
  readonly before?: CauseMember;
  readonly after: CauseMember;
}

export function toMember(ticket: Ticket, found: TicketSignature): CauseMember {
  const { status, firstFailedAt, lastFailedAt, endedAt, failureIds, diagnosisId, headline, runs } = found;
  return {
    ...{ ticketId: ticket.id, repo: ticket.repo, team: ticket.team, priority: getPriority(ticket) },
    ...{ isSnoozed: ticket.snoozedUntil !== null, status, firstFailedAt, lastFailedAt, failureIds, runs },
    ...omitBy({ endedAt, diagnosisId, headline }, (value) => value === undefined),
  };
}

export function countChange(cause: StoredCause, { before, after }: MemberChange, now: string): StoredCause {
  const counts = { ...cause.counts };
  if (before) counts[before.status]--;
  counts[after.status]++;
  const hasEnded = after.status !== 'red' && (before?.status ?? 'red') === 'red';
  const isFirst =
    after.status !== 'removed' &&
    (after.ticketId === cause.firstMember.ticketId || isEarlier(after, cause.firstMember));
  return {
    ...cause,
    counts,
    status: counts.red > 0 ? 'open' : 'done',
    teams: countTeam(countTeam(cause.teams, before, -1), after, 1),
    firstMember: isFirst ? mergeFirstMember(cause.firstMember, after) : cause.firstMember,
    lastEndedAt: hasEnded ? latest([cause.lastEndedAt, after.endedAt ?? now]) : cause.lastEndedAt,
    updatedAt: now,
  };
}

/** A ticket that a person put in the cause has no log to show, and so comes last. */
export function isEarlier(a: StoredCause['firstMember'], b: StoredCause['firstMember']): boolean {
  const getKey = ({ diagnosisId, firstFailedAt, repo }: StoredCause['firstMember']): string =>
    `${Number(diagnosisId === undefined)} ${firstFailedAt} ${repo}`;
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
function mergeFirstMember(first: StoredCause['firstMember'], member: CauseMember): StoredCause['firstMember'] {
  return isEarlier(member, first) ? toFirstMember(member) : { ...first, repo: member.repo };
}

function countTeam(teams: StoredCause['teams'], member: CauseMember | undefined, change: number): StoredCause['teams'] {
  if (!member?.team || member.status === 'removed') return teams;
  const counts = new Map(teams);
  if (!counts.has(member.team) && counts.size >= CAUSE_LIMITS.teams) return teams;
  counts.set(member.team, (counts.get(member.team) ?? 0) + change);
  return [...counts].filter(([, count]) => count > 0);
}
