import { isSameName, type RepoQuery } from '@crowsnest/contracts';
import { accountRanges, Membership, repoPositions, repoRanges, type Repository, type User } from '@crowsnest/entities';
import { sumBy } from 'es-toolkit';
import { findAccount, getLogin, isOrganization, type Account } from '../model/accounts';
import { findVisibleRepo, getRepoAccess } from '../model/permissions';
import { getUpdatePosition } from '../model/repo-names';
import { countItems, type Listing } from '../paging/read-page';
import { fromRange, sortedBy, type Source } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

/** Which repositories to list, and in what order. */
export type RepoSelection = Pick<RepoQuery, 'type' | 'sort' | 'direction' | 'visibility' | 'affiliation'>;

export type Affiliation = NonNullable<RepoQuery['affiliation']>[number];

const SHARED: readonly Affiliation[] = ['collaborator', 'organization_member'];
const ALL: readonly Affiliation[] = ['owner', ...SHARED];

export async function buildRepoListing(
  table: ContentTable,
  account: Account,
  viewer: User,
  selection: RepoSelection,
  isViewerList: boolean,
): Promise<Listing<Repository>> {
  const login = getLogin(account);
  const {
    sort = isOrganization(account) ? 'created' : 'full_name',
    direction = sort === 'full_name' ? 'asc' : 'desc',
  } = selection;
  const affiliations = isOrganization(account) ? ['owner'] : getAffiliations(selection, isViewerList);
  const resolve = async ({ scope }: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
    const repo = await findVisibleRepo(reader, scope, viewer);
    return repo && matchesFilters(repo, selection) ? repo : undefined;
  };

  const owners = [
    ...(affiliations.includes('owner') ? [login] : []),
    ...(affiliations.includes('organization_member') ? await listOrganizationNames(table, login) : []),
  ];
  const order = sort === 'created' ? 'byCreation' : 'byName';
  // A lagging index can still show a repository under its former owner.
  const sources: Source<Repository>[] = owners.map((owner) =>
    fromRange(repoRanges[order](owner), (repo: Repository, reader) =>
      isSameName(repo.owner, owner) ? resolve(repo, reader) : undefined,
    ),
  );
  const stillGranted = async (collaboration: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
    const repo = await resolve(collaboration, reader);
    const isListedByOwner = owners.some((owner) => isSameName(owner, repo?.owner ?? ''));
    return repo && !isListedByOwner && (await getRepoAccess(reader, repo, login)).granted ? repo : undefined;
  };
  const shared = affiliations.includes('collaborator')
    ? [sortedBy<Repository>([fromRange(repoRanges.collaborationsByUser(login), stillGranted)], repoPositions[order])]
    : [];
  if (sort !== 'created' && sort !== 'full_name')
    return { sources: [sortedBy([...sources, ...shared], getUpdatePosition)], isDescending: direction === 'desc' };

  const total = async (): Promise<number> => {
    const reader = table.reader();
    const stored = await Promise.all(owners.map((owner) => getStoredCount(reader, owner, viewer, selection)));
    const uncounted = sources.filter((_, index) => stored[index] === undefined);
    return sumBy(stored, (count) => count ?? 0) + (await countItems(table, [...uncounted, ...shared]));
  };
  return { sources: [...sources, ...shared], isDescending: direction === 'desc', total };
}

/** Returns undefined if the account's counts do not say how many of its repositories the list shows. */
async function getStoredCount(
  reader: Reader,
  owner: string,
  viewer: User,
  selection: RepoSelection,
): Promise<number | undefined> {
  const account = await findAccount(reader, owner);
  if (!account || selection.type === 'forks' || selection.type === 'sources') return undefined;
  const shownPublic = matchesFilters({ is_private: false }, selection) ? account.public_repos : 0;
  if (account.private_repos === 0 || !matchesFilters({ is_private: true }, selection)) return shownPublic;
  const seesAll =
    !account.is_placeholder &&
    (isSameName(owner, viewer.username) ||
      (await reader.get(Membership, { org_name: owner, username: viewer.username })));
  return seesAll ? shownPublic + account.private_repos : undefined;
}

function getAffiliations({ affiliation, type }: RepoSelection, isViewerList: boolean): readonly Affiliation[] {
  if (affiliation && isViewerList) return affiliation;
  if (type === 'member') return SHARED;
  return type === 'all' || (isViewerList && type !== 'owner') ? ALL : ['owner'];
}

function matchesFilters(
  { is_private, parent }: Pick<Repository, 'is_private' | 'parent'>,
  { type, visibility }: RepoSelection,
): boolean {
  const ruledOut = [is_private ? 'public' : 'private', parent ? 'sources' : 'forks'];
  return !ruledOut.includes(type ?? '') && !ruledOut.includes(visibility);
}

async function listOrganizationNames(table: ContentTable, login: string): Promise<string[]> {
  return (await table.allEntries(accountRanges.membershipsByUser(login))).map(({ position }) => position);
}
