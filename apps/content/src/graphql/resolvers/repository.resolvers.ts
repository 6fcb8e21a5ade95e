import { getShownLogin, hasRole, type Permission } from '@crowsnest/contracts';
import type { Repository, User } from '@crowsnest/entities';
import { getAccountIdentity } from '../../model/account-identity';
import { findUser, getAccount, isOrganization } from '../../model/accounts';
import { findLabel, getRepoLabels } from '../../model/labels';
import { findMilestone, getRepoMilestones } from '../../model/milestones.store';
import { findVisibleRepo, getPermission, isVisible } from '../../model/permissions';
import { getFullName } from '../../model/repo-names';
import { findStar } from '../../model/stars.store';
import { isPull } from '../../model/thread';
import { findThread } from '../../model/threads.store';
import { filterListing, toListing } from '../../paging/listings';
import { getRepoUrls } from '../../presenters/repo.presenter';
import { formatTime, toNodeId } from '../../presenters/view';
import { couldNotResolve } from '../api-errors';
import { connectItems, connectListing, type Connection, type PagingArgs } from '../connection';
import type { GraphqlContext } from '../graphql-context';
import { getAssignedPlaceholders } from './assigned-placeholders';
import { connectLabels, type LabelsArgs } from './label.resolvers';
import { toLowerCase, type Maybe, type Resolver, type Resolvers } from './nodes';
import { connectIssues, connectPulls } from './thread-lists';

type QueryArgs = PagingArgs & { readonly query?: Maybe<string> };

export const repositoryResolvers: Resolvers<Repository> = {
  id: ({ id }) => toNodeId('Repository', id),
  databaseId: ({ id }) => id,
  name: ({ repo_name }) => repo_name,
  nameWithOwner: getFullName,
  owner: ({ owner }, _, { reader }) => getAccount(reader, owner),
  parent: ({ parent }, _, { reader, viewer }) => findVisibleRepo(reader, parent, viewer),
  description: ({ description }) => description,
  url: (repo, _, { call }) => getRepoUrls(call, repo).html,
  homepageUrl: ({ homepage }) => homepage,
  mirrorUrl: ({ mirror }) => mirror?.upstream_url,
  openGraphImageUrl: async ({ owner }, _, { reader, call }) =>
    getAccountIdentity(await getAccount(reader, owner), call.web).avatarUrl,
  createdAt: ({ created_at }) => formatTime(created_at),
  updatedAt: ({ updated_at }) => formatTime(updated_at),
  pushedAt: ({ created_at }) => formatTime(created_at),
  visibility: ({ is_private }) => (is_private ? 'PRIVATE' : 'PUBLIC'),
  isPrivate: ({ is_private }) => is_private,
  isArchived: ({ is_archived }) => is_archived,
  isFork: ({ parent }) => parent !== undefined,
  isMirror: ({ mirror }) => mirror !== undefined,
  isInOrganization: async ({ owner }, _, { reader }) => isOrganization(await getAccount(reader, owner)),
  hasIssuesEnabled: ({ has_issues }) => has_issues,
  forkCount: ({ forks }) => forks,
  stargazerCount: ({ stars }) => stars,
  defaultBranchRef: ({ default_branch }) => ({ name: default_branch }),
  primaryLanguage: ({ language }) => (language === undefined ? null : { name: language }),
  repositoryTopics: ({ topics = [] }, args: PagingArgs, context) =>
    connectItems(
      context,
      topics.map((name) => ({ topic: { name } })),
      args,
    ),

  viewerPermission: async (repo, _, context) => (await getViewerPermission(context, repo))?.toUpperCase(),
  viewerCanAdminister: async (repo, _, context) => (await getViewerPermission(context, repo)) === 'admin',
  viewerHasStarred: async (repo, _, context) => (await findStar(context.reader, context.inRepo(repo))) !== undefined,
  assignableUsers: async (repo, args: QueryArgs, context) =>
    connectUsers(context, repo, 'member', args, await getAssignedPlaceholders(context, repo)),
  mentionableUsers: (repo, args: QueryArgs, context) => connectUsers(context, repo, 'viewer', args),

  issue: threadByNumber('an Issue', false),
  pullRequest: threadByNumber('a PullRequest', true),
  issueOrPullRequest: threadByNumber('an issue or pull request'),
  issues: connectIssues,
  pullRequests: connectPulls,

  label: async (repo, { name }: { name: string }, { reader }) => {
    const label = findLabel(await getRepoLabels(reader, repo), name);
    return label && { repo, label };
  },
  labels: async (repo, args: LabelsArgs & QueryArgs, context) => {
    const labels = await getRepoLabels(context.reader, repo);
    return connectLabels(
      context,
      repo,
      labels.filter(({ name, description }) => contains([name, description], args)),
      args,
    );
  },
  milestone: async (repo, { number }: { number: number }, { reader }) => {
    const milestone = await findMilestone(reader, repo, number);
    return milestone && { milestone };
  },
  milestones: async (repo, args: QueryArgs & { states?: Maybe<('OPEN' | 'CLOSED')[]> }, context) => {
    const states = args.states?.map(toLowerCase);
    const milestones = (await getRepoMilestones(context.reader, repo)).filter(
      ({ state, title }) => (states?.includes(state) ?? true) && contains([title], args),
    );
    return connectItems(
      context,
      milestones.map((milestone) => ({ milestone })),
      args,
    );
  },
};

function threadByNumber(what: string, wantsPull?: boolean): Resolver<Repository> {
  return async (repo, { number }: { number: number }, { reader }) => {
    const thread = await findThread(reader, repo, number);
    if (thread && !thread.deleted_at && isPull(thread) === (wantsPull ?? isPull(thread))) return { repo, thread };
    throw couldNotResolve(`${what} with the number of ${number}`);
  };
}

async function getViewerPermission(
  { reader, viewer, call }: GraphqlContext,
  repo: Repository,
): Promise<Permission | undefined> {
  const granted = await getPermission(reader, repo, viewer);
  return granted && call.isReadOnly ? 'read' : granted;
}

/**
 * Lists everyone with the role who can see the repository, and then the placeholders. `gh` refuses to assign anybody
 * who is not in this list.
 */
function connectUsers(
  context: GraphqlContext,
  repo: Repository,
  role: 'member' | 'viewer',
  args: QueryArgs,
  placeholders: readonly User[] = [],
): Connection<User> {
  const users = context.lookups.getAccounts().users.filter((user) => hasRole(user.role, role));
  const listing = filterListing(toListing([...users, ...placeholders]), async (known, reader) => {
    if ('username' in known) return contains([getShownLogin(known.username)], args) ? known : undefined;
    // The user may be too new for their event to have arrived.
    const user = (await findUser(reader, known.login)) ?? (await context.services.directory.ensureUser(known));
    return contains([user.username, user.name], args) && (await isVisible(reader, repo, user)) ? user : undefined;
  });
  return connectListing(context, listing, args);
}

function contains(texts: readonly (string | undefined)[], { query }: QueryArgs): boolean {
  const wanted = query?.trim().toLowerCase() ?? '';
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}
