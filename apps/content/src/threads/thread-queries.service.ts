import type { IssueQuery, PullQuery } from '@crowsnest/contracts';
import type { PullRequest } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { RepoContext } from '../model/context';
import type { Thread } from '../model/thread';
import { getPull, getThread } from '../model/threads.store';
import { readPage, type ListPage } from '../paging/read-page';
import { ContentTable } from '../store/content-table';
import { buildIssueListing, buildPullListing } from './thread-listings';

@Injectable()
export class ThreadQueriesService {
  constructor(private readonly table: ContentTable) {}

  /** As on GitHub, a pull request counts as an issue here. */
  getIssue({ reader, repo }: RepoContext, number: number): Promise<Thread> {
    return getThread(reader, repo, number);
  }

  getPull({ reader, repo }: RepoContext, number: number): Promise<PullRequest> {
    return getPull(reader, repo, number);
  }

  async listIssues({ reader, repo }: RepoContext, query: IssueQuery): Promise<ListPage<Thread>> {
    return readPage(this.table, await buildIssueListing(reader, repo, query), query);
  }

  listPulls({ repo }: RepoContext, query: PullQuery): Promise<ListPage<PullRequest>> {
    return readPage(this.table, buildPullListing(repo, query), query);
  }
}
