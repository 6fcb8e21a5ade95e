import { isSameName, type RepoQuery } from '@crowsnest/contracts';
import { accountRanges, repoPositions, repoRanges, type Repository, type User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { getLogin, isOrganization, type Account } from '../model/accounts';
import type { RequestContext } from '../model/context';
import { findVisibleRepo, getRepoAccess } from '../model/permissions';
import { getUpdatePosition } from '../model/repo-names';
import { readPage, type Listing, type ListPage } from '../paging/read-page';
import { fromRange, sortedBy, type Source } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

type Affiliation = NonNullable<RepoQuery['affiliation']>[number];

const SHARED: readonly Affiliation[] = ['collaborator', 'organization_member'];
const ALL: readonly Affiliation[] = ['owner', ...SHARED];

@Injectable()
export class RepoQueriesService {
  constructor(private readonly table: ContentTable) {}

  async listForAccount({ viewer }: RequestContext, account: Account, query: RepoQuery): Promise<ListPage<Repository>> {
    return readPage(this.table, await buildListing(this.table, account, viewer, query, false), query);
  }

  /** By default this also lists the repositories that are shared with the viewer. */
  async listForViewer({ viewer }: RequestContext, query: RepoQuery): Promise<ListPage<Repository>> {
    return readPage(this.table, await buildListing(this.table, viewer, viewer, query, true), query);
  }
}

async function buildListing(
  table: ContentTable,
  account: Account,
  viewer: User,
  query: RepoQuery,
  isViewerList: boolean,
): Promise<Listing<Repository>> {
  const login = getLogin(account);
  const {
    sort = isOrganization(account) ? 'created' : 'full_name',
    direction = sort === 'full_name' ? 'asc' : 'desc',
  } = query;
  const affiliations = isOrganization(account) ? ['owner'] : getAffiliations(query, isViewerList);
  const resolve = async ({ scope }: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
    const repo = await findVisibleRepo(reader, scope, viewer);
    return repo && matchesFilters(repo, query) ? repo : undefined;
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
  if (affiliations.includes('collaborator')) {
    const stillGranted = async (collaboration: { scope: string }, reader: Reader): Promise<Repository | undefined> => {
      const repo = await resolve(collaboration, reader);
      return repo && (await getRepoAccess(reader, repo, login)).granted ? repo : undefined;
    };
    sources.push(
      sortedBy<Repository>([fromRange(repoRanges.collaborationsByUser(login), stillGranted)], repoPositions[order]),
    );
  }
  const hasIndex = sort === 'created' || sort === 'full_name';
  return { sources: hasIndex ? sources : [sortedBy(sources, getUpdatePosition)], isDescending: direction === 'desc' };
}

function getAffiliations({ affiliation, type }: RepoQuery, isViewerList: boolean): readonly Affiliation[] {
  if (affiliation && isViewerList) return affiliation;
  if (type === 'member') return SHARED;
  return type === 'all' || (isViewerList && type !== 'owner') ? ALL : ['owner'];
}

function matchesFilters({ is_private, parent }: Repository, { type, visibility }: RepoQuery): boolean {
  const ruledOut = [is_private ? 'public' : 'private', parent ? 'sources' : 'forks'];
  return !ruledOut.includes(type ?? '') && !ruledOut.includes(visibility);
}

async function listOrganizationNames(table: ContentTable, login: string): Promise<string[]> {
  const names: string[] = [];
  for await (const entries of table.entries(accountRanges.membershipsByUser(login), {
    isDescending: false,
    wanted: 100,
  })) {
    names.push(...entries.map(({ position }) => position));
  }
  return names;
}
