import { isSameName, issueQuerySchema, parseGithubInput } from '@crowsnest/contracts';
import type { Repository, ThreadType } from '@crowsnest/entities';
import { intersection } from 'es-toolkit';
import { findLabel, getRepoLabels } from '../../model/labels';
import { mapListing } from '../../paging/listings';
import { getIssueFilters, localUserFilter, type FilterFactory, type IssueFilters } from '../../threads/thread-filters';
import {
  buildIndexedListing,
  buildSummaryListing,
  hasIndex,
  type ThreadSelection,
} from '../../threads/thread-listings';
import { connectListing, type Connection, type PagingArgs } from '../connection';
import type { GraphqlContext } from '../graphql-context';
import { toLowerCase, type Maybe, type Order, type ThreadNode } from './nodes';

const SORTS = { CREATED_AT: 'created', UPDATED_AT: 'updated', COMMENTS: 'comments' } as const;

type State = 'OPEN' | 'CLOSED' | 'MERGED';

interface ThreadsArgs extends PagingArgs {
  readonly states?: Maybe<State[]>;
  readonly labels?: Maybe<string[]>;
  readonly orderBy?: Maybe<Order<keyof typeof SORTS>>;
}

interface IssuesArgs extends ThreadsArgs {
  readonly filterBy?: Maybe<
    Pick<ThreadsArgs, 'states' | 'labels'> &
      Partial<Record<'assignee' | 'createdBy' | 'mentioned' | 'milestoneNumber' | 'since', string | null>>
  >;
}

interface PullsArgs extends ThreadsArgs {
  readonly baseRefName?: Maybe<string>;
  readonly headRefName?: Maybe<string>;
}

export function connectIssues(
  repo: Repository,
  args: IssuesArgs,
  context: GraphqlContext,
): Promise<Connection<ThreadNode>> {
  const { assignee, createdBy, mentioned, milestoneNumber, since, labels, states } = args.filterBy ?? {};
  const query = parseGithubInput('Issue', issueQuerySchema, {
    // In these two filters, GitHub takes null to mean "none".
    assignee: assignee === null ? 'none' : assignee,
    milestone: milestoneNumber === null ? 'none' : milestoneNumber,
    creator: createdBy ?? undefined,
    mentioned: mentioned ?? undefined,
    since: since ?? undefined,
  });
  const filters = [
    ...getIssueFilters(context.reader, repo, query),
    ...getViewerFilters(context, query),
    ...getLabelFilters(context, repo, labels),
  ];
  const wantedStates = intersection<State>(states ?? ['OPEN', 'CLOSED'], args.states ?? ['OPEN', 'CLOSED']);
  return connectThreads(context, repo, 'ISSUE', filters, { ...args, states: wantedStates });
}

export function connectPulls(
  repo: Repository,
  args: PullsArgs,
  context: GraphqlContext,
): Promise<Connection<ThreadNode>> {
  const { baseRefName, headRefName } = args;
  const filters: FilterFactory[] = [];
  if (baseRefName) filters.push(() => (summary) => summary.pull?.base === baseRefName);
  if (headRefName) filters.push(() => (summary) => summary.pull?.head === headRefName);
  return connectThreads(context, repo, 'PR', filters, args);
}

async function connectThreads(
  context: GraphqlContext,
  repo: Repository,
  type: ThreadType,
  ownFilters: readonly FilterFactory[],
  args: ThreadsArgs,
): Promise<Connection<ThreadNode>> {
  const { state, filters } = selectStates(type, args.states);
  const selection: ThreadSelection = {
    types: [type],
    state,
    filters: [...filters, ...ownFilters, ...getLabelFilters(context, repo, args.labels)],
    sort: SORTS[args.orderBy?.field ?? 'CREATED_AT'],
    isDescending: args.orderBy?.direction === 'DESC',
  };
  const listing = hasIndex(selection)
    ? buildIndexedListing(repo, selection)
    : await buildSummaryListing(repo, await context.getSummaries(repo), selection);
  return connectListing(
    context,
    mapListing(listing, (thread) => ({ repo, thread })),
    args,
  );
}

/** `gh` sends the viewer's login for `@me` and in `issue status`, so that login must not match a placeholder. */
function getViewerFilters({ viewer: { username } }: GraphqlContext, query: IssueFilters): FilterFactory[] {
  const names = { assigned: query.assignee, created: query.creator, mentioned: query.mentioned };
  return (['assigned', 'created', 'mentioned'] as const)
    .filter((relation) => isSameName(names[relation] ?? '', username))
    .map((relation) => () => localUserFilter(relation, username));
}

/** The indexes do not tell a merged pull request from a closed one, so that takes a filter. */
function selectStates(type: ThreadType, states: Maybe<State[]>): Pick<ThreadSelection, 'state' | 'filters'> {
  if (!states) return { state: 'all', filters: [] };
  const statuses = states.map(toLowerCase);
  const hasOpen = statuses.includes('open');
  const hasClosed = statuses.includes('closed');
  const isIndexed = statuses.length > 0 && (type === 'ISSUE' || statuses.includes('merged') === hasClosed);
  if (isIndexed) return { state: hasOpen ? (hasClosed ? 'all' : 'open') : 'closed', filters: [] };
  return { state: 'all', filters: [() => (summary) => statuses.includes(summary.status)] };
}

/** Unlike REST, GitHub's GraphQL API lists what has any one of the labels. */
function getLabelFilters({ reader }: GraphqlContext, repo: Repository, names: Maybe<string[]>): FilterFactory[] {
  if (!names?.length) return [];
  const createFilter: FilterFactory = async () => {
    const labels = await getRepoLabels(reader, repo);
    const ids = new Set(names.map((name) => findLabel(labels, name)?.id));
    return ({ labelIds = [] }) => labelIds.some((id) => ids.has(id));
  };
  return [createFilter];
}
