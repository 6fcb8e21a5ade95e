import type { Organization, Repository, User } from '@crowsnest/entities';
import { isNil } from 'es-toolkit';
import { getAccountIdentity, type AccountIdentity } from '../../model/account-identity';
import { getLogin, type Account } from '../../model/accounts';
import { filterListing } from '../../paging/listings';
import type { Listing } from '../../paging/read-page';
import { formatTime, toNodeId } from '../../presenters/view';
import { buildRepoListing, type RepoSelection } from '../../repos/repo-listing';
import { connectListing, type PagingArgs } from '../connection';
import type { GraphqlContext } from '../graphql-context';
import { getRepoByName } from './find-repo';
import { toLowerCase, type Maybe, type Order, type Resolver, type Resolvers } from './nodes';

/** Nothing is ever pushed, so `pushedAt` is the time of creation. */
const REPO_SORTS = { NAME: 'full_name', CREATED_AT: 'created', PUSHED_AT: 'created', UPDATED_AT: 'updated' } as const;

interface RepositoriesArgs extends PagingArgs {
  readonly privacy?: Maybe<'PUBLIC' | 'PRIVATE'>;
  readonly isFork?: Maybe<boolean>;
  readonly isArchived?: Maybe<boolean>;
  readonly ownerAffiliations?: Maybe<Maybe<'OWNER' | 'COLLABORATOR' | 'ORGANIZATION_MEMBER'>[]>;
  readonly orderBy?: Maybe<Order<keyof typeof REPO_SORTS>>;
}

function fromIdentity(pick: (identity: AccountIdentity) => unknown): Resolver<Account> {
  return (account, _, { call }) => pick(getAccountIdentity(account, call.web));
}

export const actorResolvers: Resolvers<Account> = {
  id: fromIdentity(({ type, id }) => toNodeId(type, id)),
  databaseId: fromIdentity(({ id }) => id),
  // Only REST adds this suffix to a bot's name.
  login: fromIdentity(({ type, login }) => (type === 'Bot' ? login.replace(/\[bot]$/, '') : login)),
  url: fromIdentity(({ profileUrl }) => profileUrl),
  avatarUrl: fromIdentity(({ avatarUrl }) => avatarUrl),
};

const ownerResolvers: Resolvers<Account> = {
  ...actorResolvers,
  name: ({ name }) => name,
  location: ({ location }) => location,
  websiteUrl: ({ blog }) => blog,
  createdAt: ({ created_at }) => formatTime(created_at),
  repository: (account, { name }: { name: string }, context) => getRepoByName(context, getLogin(account), name),
  repositories: async (account, args: RepositoriesArgs, context) =>
    connectListing(context, await listRepos(context, account, args), args),
};

export const userResolvers: Resolvers<User> = {
  ...ownerResolvers,
  email: ({ email = '' }) => email,
  bio: ({ bio }) => bio,
  company: ({ company }) => company,
  isViewer: ({ username }, _, { viewer }) => username === viewer.username,
};

export const organizationResolvers: Resolvers<Organization> = {
  ...ownerResolvers,
  email: ({ email }) => email,
  description: ({ description }) => description,
};

async function listRepos(
  { services, viewer }: GraphqlContext,
  account: Account,
  { privacy, isFork, isArchived, ownerAffiliations, orderBy }: RepositoriesArgs,
): Promise<Listing<Repository>> {
  const selection: RepoSelection = {
    visibility: privacy ? toLowerCase(privacy) : 'all',
    type: isNil(isFork) ? undefined : isFork ? 'forks' : 'sources',
    affiliation: ownerAffiliations?.flatMap((affiliation) => (affiliation ? toLowerCase(affiliation) : [])),
    sort: REPO_SORTS[orderBy?.field ?? 'CREATED_AT'],
    direction: toLowerCase(orderBy?.direction ?? 'ASC'),
  };
  const listing = await buildRepoListing(services.table, account, viewer, selection, true);
  return isNil(isArchived)
    ? listing
    : filterListing(listing, (repo) => (repo.is_archived === isArchived ? repo : undefined));
}
