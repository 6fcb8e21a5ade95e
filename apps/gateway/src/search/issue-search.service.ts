import { invalidSearch, type IssueSearchQuery } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { MatchFinder, type SearchRequest } from './match-finder';
import { ResultLoader, type Searcher } from './result-loader';

export interface IssueSearchAnswer {
  readonly total_count: number;
  readonly incomplete_results: boolean;
  readonly search_type: 'lexical';
  readonly items: object[];
}

/** GitHub's search for issues and pull requests. */
@Injectable()
export class IssueSearchService {
  constructor(
    private readonly finder: MatchFinder,
    private readonly loader: ResultLoader,
  ) {}

  /** `matchCount` decides the number of pages. Unlike `total_count`, it includes matches that could not be loaded. */
  async search(
    searcher: Searcher,
    query: IssueSearchQuery,
  ): Promise<{ answer: IssueSearchAnswer; matchCount: number }> {
    const matches = await this.finder.find(searcher.caller, toSearchRequest(query));
    if (matches.namesOnlyUnknownRepos)
      throw invalidSearch('The repositories and owners in the search do not exist, or you may not see them.');

    const threads = await this.loader.loadThreads(searcher, matches.hits);
    const answer: IssueSearchAnswer = {
      total_count: matches.total - matches.hits.length + threads.size,
      incomplete_results: !matches.isTotalExact || !matches.isIndexComplete,
      search_type: 'lexical',
      // GitHub's schema allows no null body here, although it does for an issue.
      items: [...threads.values()].map(({ issue }) => ({ ...issue, body: issue.body ?? '', score: 1 })),
    };
    return { answer, matchCount: matches.total };
  }
}

function toSearchRequest({
  q,
  sort,
  order = 'desc',
  advanced_search,
  page,
  per_page,
}: IssueSearchQuery): SearchRequest {
  return {
    query: q,
    isAdvanced: advanced_search,
    order: sort && sort !== 'best-match' ? { by: sort, direction: order } : undefined,
    kinds: ['issue', 'pr'],
    offset: (page - 1) * per_page,
    limit: per_page,
    // Scripts and PyGithub ask for one result when they want the count.
    countsAll: per_page === 1,
  };
}
