import { INTERNAL_SEARCH_ROUTES, type RepoIds, type ResolvedSearchNames } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../http/api-call';
import { Call } from '../http/call.decorators';
import { getFullName } from '../model/repo-names';
import { getCommentPageUrl } from '../presenters/comment.presenter';
import { getRepoUrls } from '../presenters/repo.presenter';
import { presentIssue } from '../presenters/thread.presenter';
import type { Json, View } from '../presenters/view';
import { SearchQueriesService, type FoundThread } from './search-queries.service';

const { resolveNames, findHiddenRepos, loadThreads } = INTERNAL_SEARCH_ROUTES;

@Controller()
export class SearchController {
  constructor(private readonly queries: SearchQueriesService) {}

  @Serves(resolveNames)
  resolveNames(@Call() call: ApiCall): Promise<ResolvedSearchNames> {
    return this.queries.resolveNames(call, call.body('Search', resolveNames.body));
  }

  @Serves(findHiddenRepos)
  async findHiddenRepos(@Call() call: ApiCall): Promise<RepoIds> {
    return { repoIds: await this.queries.findHiddenRepos(call, call.body('Search', findHiddenRepos.body).repoIds) };
  }

  @Serves(loadThreads)
  async loadThreads(@Call() call: ApiCall): Promise<Json> {
    const threads = call.body('Search', loadThreads.body).hits.map(async (hit) => {
      const found = await this.queries.findThread(call, hit);
      return found ? presentFoundThread(call, found) : null;
    });
    return { threads: await Promise.all(threads) };
  }
}

async function presentFoundThread(view: View, { repo, thread, comment }: FoundThread): Promise<Json> {
  return {
    repo: getFullName(repo),
    issue: await presentIssue(view, repo, thread),
    comment: comment && { body: comment.content, url: getCommentPageUrl(getRepoUrls(view, repo).html, comment) },
  };
}
