import type { RepoQuery } from '@crowsnest/contracts';
import type { Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { Account } from '../model/accounts';
import type { RequestContext } from '../model/context';
import { readAll, readPage, type ListPage } from '../paging/read-page';
import { ContentTable } from '../store/content-table';
import { buildRepoListing, type Affiliation, type RepoSelection } from './repo-listing';

@Injectable()
export class RepoQueriesService {
  constructor(private readonly table: ContentTable) {}

  async listForAccount({ viewer }: RequestContext, account: Account, query: RepoQuery): Promise<ListPage<Repository>> {
    return readPage(this.table, await buildRepoListing(this.table, account, viewer, query, false), query);
  }

  /** By default this also lists the repositories that are shared with the viewer. */
  async listForViewer({ viewer }: RequestContext, query: RepoQuery): Promise<ListPage<Repository>> {
    return readPage(this.table, await buildRepoListing(this.table, viewer, viewer, query, true), query);
  }

  /** Returns every repository that the viewer can see, and that is related to the account in one of these ways. */
  async getAll(
    { viewer }: RequestContext,
    account: Account,
    affiliation: readonly Affiliation[],
  ): Promise<Repository[]> {
    const selection: RepoSelection = { visibility: 'all', affiliation: [...affiliation] };
    const { sources } = await buildRepoListing(this.table, account, viewer, selection, true);
    return readAll(this.table, sources);
  }
}
