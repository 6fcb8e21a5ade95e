import type { ListQuery, StarredQuery } from '@crowsnest/contracts';
import { repoRanges, type Repository, type Star } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { getLogin, type Account } from '../model/accounts';
import type { RepoContext, RequestContext } from '../model/context';
import { findVisibleRepo } from '../model/permissions';
import { getUpdatePosition } from '../model/repo-names';
import { findStar } from '../model/stars.store';
import { readPage, type ListPage } from '../paging/read-page';
import { fromRange, sortedBy } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

export interface StarredRepo {
  readonly star: Star;
  readonly repo: Repository;
}

@Injectable()
export class StarQueriesService {
  constructor(private readonly table: ContentTable) {}

  async isStarred(context: RepoContext): Promise<boolean> {
    return (await findStar(context.reader, context)) !== undefined;
  }

  listStargazers({ repo }: RepoContext, query: ListQuery): Promise<ListPage<Star>> {
    const source = fromRange(repoRanges.stargazers(repo.scope), (star: Star) => star);
    return readPage(this.table, { sources: [source], isDescending: false, total: repo.stars }, query);
  }

  listStarred({ viewer }: RequestContext, account: Account, query: StarredQuery): Promise<ListPage<StarredRepo>> {
    const login = getLogin(account);
    const resolve = async (star: Star, reader: Reader): Promise<StarredRepo | undefined> => {
      const repo = await findVisibleRepo(reader, star.scope, viewer);
      return repo && { star, repo };
    };
    const source =
      query.sort === 'created'
        ? fromRange(repoRanges.starsByCreation(login), resolve)
        : sortedBy([fromRange(repoRanges.starsByUser(login), resolve)], ({ repo }) => getUpdatePosition(repo));
    return readPage(this.table, { sources: [source], isDescending: query.direction !== 'asc' }, query);
  }
}
