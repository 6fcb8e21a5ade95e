import {
  isSameName,
  isSnoozed,
  ME,
  MY_TEAMS,
  NOBODY,
  normalizeKey,
  toFingerprint,
  type Caller,
  type PageQuery,
  type Ticket,
  type TicketQuery,
} from '@crowsnest/contracts';
import { LIST_STATES, type Facets, type ListState } from '@crowsnest/entities';
import { getFacets, getListNames, getListState, SCOPES, toListName } from './facets';

/** `anyTeam` takes the place of the team `@mine`. */
export type ResolvedQuery = TicketQuery & { readonly anyTeam?: readonly string[] };
export type Filters = Omit<ResolvedQuery, keyof PageQuery | 'sort'>;

/** Replaces the assignee `@me` and the team `@mine` with what they mean for this caller. */
export function resolveForCaller<Query extends Pick<TicketQuery, 'assignee' | 'team'>>(
  query: Query,
  { login, teams = [] }: Caller,
): Query & Pick<ResolvedQuery, 'anyTeam'> {
  const ofMyTeams = teams.length === 1 ? { team: teams[0] } : { team: undefined, anyTeam: teams };
  return {
    ...query,
    ...(query.assignee === ME && { assignee: login }),
    ...(isSameName(query.team ?? '', MY_TEAMS) && ofMyTeams),
  };
}

export function getStates({ status, red, cause }: Filters): ListState[] {
  return LIST_STATES.filter(
    (state) =>
      (status === undefined || (state === 'done') === (status === 'done')) &&
      (red === undefined || (state === 'red' || state === 'grouped') === red) &&
      (cause !== NOBODY || state !== 'grouped'),
  );
}

/** Returns the indexed lists that each hold every match. */
export function getFilterLists({ team, assignee, cause, priority, category, flaky, snoozed }: Filters): string[] {
  return getListNames({
    team: toName(team),
    assignee: toName(assignee),
    causes: cause && cause !== NOBODY ? [cause] : [],
    priority,
    categories: category && [category],
    isFlaky: flaky,
    isSnoozed: snoozed,
  });
}

/** Returns the narrowest scope whose counters cover the matches. Without `isExact`, they give only an upper bound. */
export function getCountScope({ cause, owner, assignee, team, anyTeam, search }: Filters): {
  scope: string;
  isExact: boolean;
} {
  const [account, ...subgroups] = owner ? toOwnerPath(owner).split('/') : [];
  const named = Object.entries({
    cause: toName(cause),
    owner: account,
    assignee: toName(assignee),
    team: toName(team),
  });
  const [filter, value] = named.find((entry) => entry[1] !== undefined) ?? [];
  return {
    scope: filter && value !== undefined ? toListName(filter, value) : SCOPES.all,
    isExact: !search && !anyTeam && (!owner || (filter === 'owner' && subgroups.length === 0)),
  };
}

/** Tests all filters but `repo`, `owner`, `search`, `anyTeam` and the id of a cause, which a counter's scope stands for. */
export function matchFacets(filters: Filters): (facets: Partial<Facets>) => boolean {
  const { team, assignee, source, priority, category, flaky, snoozed } = filters;
  const states = getStates(filters);
  return (facets) =>
    states.some((state) => state === facets.state) &&
    (!team || isSameName(facets.team ?? NOBODY, team)) &&
    (!assignee || isSameName(facets.assignee ?? NOBODY, assignee)) &&
    (!source || facets.sources?.some((known) => normalizeKey(known) === normalizeKey(source)) === true) &&
    (!priority || facets.priority === priority) &&
    (!category || facets.categories?.includes(category) === true) &&
    (flaky === undefined || facets.isFlaky === flaky) &&
    (snoozed === undefined || facets.isSnoozed === snoozed);
}

export function matchTickets(filters: Filters, now: string): (ticket: Ticket) => boolean {
  const { repo, owner, search, team, anyTeam, assignee, source, priority, category, flaky, snoozed } = filters;
  const matchesFacets = matchFacets(filters);
  const cause = toName(filters.cause);
  const words = search?.toLowerCase().split(/\s+/) ?? [];
  const needsFacets = [cause, team, assignee, source, priority, category, flaky, snoozed].some(
    (value) => value !== undefined,
  );
  const hasFacets = (ticket: Ticket): boolean => {
    if (!needsFacets) return matchesFacets({ state: getListState(ticket) });
    // The timer that ends a snooze may be a moment late.
    const facets = Object.assign(getFacets(ticket), { isSnoozed: isSnoozed(ticket, now) });
    return matchesFacets(facets) && (!cause || facets.causes.includes(cause));
  };
  return (ticket) =>
    hasFacets(ticket) &&
    (anyTeam?.some((name) => isSameName(name, ticket.team ?? NOBODY)) ?? true) &&
    (!repo || ticket.fingerprint === toFingerprint(repo)) &&
    (!owner || ticket.fingerprint.startsWith(`${toOwnerPath(owner)}/`)) &&
    words.every((word) => getSearchedText(ticket).some((text) => text?.toLowerCase().includes(word)));
}

function getSearchedText({
  repo,
  message,
  diagnosis,
  workflowName,
  redWorkflows,
}: Ticket): (string | null | undefined)[] {
  const red = redWorkflows.flatMap((workflow) => [workflow.workflowName, workflow.diagnosis?.headline]);
  return [repo, message, diagnosis?.headline, workflowName, ...red];
}

function toName(value: string | undefined): string | undefined {
  return value && !isSameName(value, NOBODY) ? value : undefined;
}

function toOwnerPath(owner: string): string {
  return toFingerprint(owner).replace(/\/$/, '');
}
