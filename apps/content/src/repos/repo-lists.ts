import { isSameName, type RepoQuery } from '@crowsnest/contracts';
import { accountRanges, repoPositions, repoRanges, type Repository, type User } from '@crowsnest/entities';
import { isOrganization, loginOf, type Account } from '../accounts/account';
import { standingIn, visibleRepo } from '../collaborators/rights';
import type { Listing } from '../lists/read-page';
import { fromRange, sortedBy, type Source } from '../lists/sources';
import type { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

type Affiliation = NonNullable<RepoQuery['affiliation']>[number];

const SHARED: readonly Affiliation[] = ['collaborator', 'organization_member'];
const ALL: readonly Affiliation[] = ['owner', ...SHARED];

export function byUpdate({ updated_at, id }: Repository): string {
  return `${updated_at}#${id}`;
}

/** `isOwnList` is for `/user/repos`, which by default also holds what is shared with the user. */
export async function reposOf(
  table: ContentTable,
  account: Account,
  viewer: User,
  query: RepoQuery,
  isOwnList: boolean,
): Promise<Listing<Repository>> {
  const login = loginOf(account);
  const {
    sort = isOrganization(account) ? 'created' : 'full_name',
    direction = sort === 'full_name' ? 'asc' : 'desc',
  } = query;
  const affiliations = isOrganization(account) ? ['owner'] : affiliationsOf(query, isOwnList);
  const resolve = async ({ scope }: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
    const repo = await visibleRepo(reader, scope, viewer);
    return repo && passes(repo, query) ? repo : undefined;
  };

  const owners = [
    ...(affiliations.includes('owner') ? [login] : []),
    ...(affiliations.includes('organization_member') ? await organizationsOf(table, login) : []),
  ];
  const order = sort === 'created' ? 'byCreation' : 'byName';
  // A lagging index can still show a repository under its former owner.
  const sources: Source<Repository>[] = owners.map((owner) =>
    fromRange(repoRanges[order](owner), (repo: Repository, reader) =>
      isSameName(repo.owner, owner) ? resolve(repo, reader) : undefined,
    ),
  );
  if (affiliations.includes('collaborator')) {
    const stillGranted = async (grant: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
      const repo = await resolve(grant, reader);
      return repo && (await standingIn(reader, repo, login)).granted ? repo : undefined;
    };
    sources.push(
      sortedBy<Repository>([fromRange(repoRanges.collaborationsOf(login), stillGranted)], repoPositions[order]),
    );
  }
  const hasIndex = sort === 'created' || sort === 'full_name';
  return { sources: hasIndex ? sources : [sortedBy(sources, byUpdate)], isDescending: direction === 'desc' };
}

function affiliationsOf({ affiliation, type }: RepoQuery, isOwnList: boolean): readonly Affiliation[] {
  if (affiliation && isOwnList) return affiliation;
  if (type === 'member') return SHARED;
  return type === 'all' || (isOwnList && type !== 'owner') ? ALL : ['owner'];
}

function passes({ is_private, parent }: Repository, { type, visibility }: RepoQuery): boolean {
  const ruledOut = [is_private ? 'public' : 'private', parent ? 'sources' : 'forks'];
  return !ruledOut.includes(type ?? '') && !ruledOut.includes(visibility);
}

async function organizationsOf(table: ContentTable, login: string): Promise<string[]> {
  const names: string[] = [];
  for await (const entries of table.entries(accountRanges.membershipsOf(login), { isDescending: false, wanted: 100 })) {
    names.push(...entries.map(({ position }) => position));
  }
  return names;
}
