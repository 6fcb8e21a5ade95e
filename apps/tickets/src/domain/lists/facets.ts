/** Decides which lists a ticket is in, and which counters count it. */
import {
  DEFAULT_PRIORITY,
  getCauseIds,
  getPriority,
  isExplainedByCauses,
  isFlaky,
  isRed,
  type Ticket,
} from '@crowsnest/contracts';
import type { CountChange, Facets, ListState, StoredCounter } from '@crowsnest/entities';

/** Stands for a team or an assignee in a counter that only says whether there is one. */
const SOMEONE = '';

export const SCOPES = { all: 'all', repos: 'repos', teams: 'teams', assignees: 'assignees' } as const;

export function getFacets(ticket: Ticket): Facets {
  const { fingerprint, team, assignee, redWorkflows, snoozedUntil } = ticket;
  const diagnosed = isRed(ticket) ? redWorkflows : [ticket];
  return {
    state: getListState(ticket),
    priority: getPriority(ticket),
    owner: fingerprint.split('/', 1)[0] ?? '',
    team,
    assignee,
    causes: toSortedSet(getCauseIds(ticket)),
    sources: toSortedSet([ticket, ...redWorkflows].map(({ source }) => source)),
    categories: toSortedSet(diagnosed.flatMap(({ diagnosis }) => diagnosis?.category ?? [])),
    isFlaky: isFlaky(ticket),
    isSnoozed: snoozedUntil !== null,
  };
}

export function getListState(ticket: Ticket): ListState {
  if (ticket.status === 'done') return 'done';
  if (!isRed(ticket)) return 'passing';
  return isExplainedByCauses(ticket) ? 'grouped' : 'red';
}

/** The name of a list, and of a scope of counters, such as `team=platform`. */
export function toListName(filter: string, value: string | boolean): string {
  return `${filter}=${String(value).toLowerCase()}`;
}

/** Each failure moves a ticket in all of its lists. So the values that most tickets have, such as no assignee, have none. */
export function getListNames(facets: Partial<Facets>): string[] {
  const { team, assignee, causes = [], priority = DEFAULT_PRIORITY, categories = [] } = facets;
  return [
    team && toListName('team', team),
    assignee && toListName('assignee', assignee),
    ...causes.map((id) => toListName('cause', id)),
    priority !== DEFAULT_PRIORITY && toListName('priority', priority),
    ...categories.map((category) => toListName('category', category)),
    facets.isFlaky && toListName('flaky', true),
    facets.isSnoozed && toListName('snoozed', true),
  ].filter((name): name is string => Boolean(name));
}

/**
 * Returns the counters of a ticket or, without facets, of a repository. A wider scope tells fewer facets apart, so the
 * number of its counters does not grow with the fleet.
 */
export function getCounters(facets: Facets | undefined): { scope: string; facets: Partial<Facets> }[] {
  if (!facets) return [{ scope: SCOPES.repos, facets: {} }];
  const { owner, causes, team, assignee, ...common } = facets;
  const ofAll = { ...common, team: team && SOMEONE, assignee: assignee && SOMEONE };
  const ofTeam = { ...ofAll, team };
  const ofAssignee = { ...ofTeam, assignee };
  return [
    { scope: SCOPES.all, facets: ofAll },
    { scope: toListName('owner', owner), facets: ofAssignee },
    ...causes.map((id) => ({ scope: toListName('cause', id), facets: ofAssignee })),
    ...(team
      ? [
          { scope: toListName('team', team), facets: ofTeam },
          { scope: SCOPES.teams, facets: { team } },
        ]
      : []),
    ...(assignee
      ? [
          { scope: toListName('assignee', assignee), facets: ofAssignee },
          { scope: SCOPES.assignees, facets: { assignee } },
        ]
      : []),
  ];
}

export function getCountChanges(before: Facets | undefined, after: Facets): CountChange[] {
  if (!before) return [{ facets: after, change: 1 }];
  return JSON.stringify(before) === JSON.stringify(after)
    ? []
    : [
        { facets: before, change: -1 },
        { facets: after, change: 1 },
      ];
}

export function sumCounts(
  counters: readonly StoredCounter[],
  matches: (facets: Partial<Facets>) => boolean = () => true,
): number {
  return counters.reduce((sum, { facets, count }) => sum + (matches(facets) ? count : 0), 0);
}

function toSortedSet<T extends string>(values: readonly T[]): T[] {
  return [...new Set(values)].sort();
}
