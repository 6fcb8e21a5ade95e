import type { ForkQuery } from '@crowsnest/contracts';
import { repoRanges, type Fork, type Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { RepoContext } from '../model/context';
import { findVisibleRepo } from '../model/permissions';
import { readPage, type ListPage } from '../paging/read-page';
import { fromRange, sortedBy, toSortable } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

@Injectable()
export class ForkQueriesService {
  constructor(private readonly table: ContentTable) {}

  list({ repo: { scope }, viewer }: RepoContext, query: ForkQuery): Promise<ListPage<Repository>> {
    const resolve = (link: Fork, reader: Reader): Promise<Repository | undefined> =>
      findVisibleRepo(reader, link.fork_scope, viewer);
    const source =
      query.sort === 'newest' || query.sort === 'oldest'
        ? fromRange(repoRanges.forksByCreation(scope), resolve)
        : sortedBy([fromRange(repoRanges.forksByOwner(scope), resolve)], ({ stars, id }) => toSortable(stars) + id);
    return readPage(this.table, { sources: [source], isDescending: query.sort !== 'oldest' }, query);
  }
}
