import {
  formatPageLink,
  issueSearchQuerySchema,
  parseGithubInput,
  ROUTES,
  SEARCH_LIMITS,
  type Caller,
  type IssueSearchQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, omitEmptyParameters, PublicUrl, Serves } from '@crowsnest/platform';
import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { IssueSearchService, type IssueSearchAnswer } from './issue-search.service';

@Controller()
export class IssueSearchController {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly service: IssueSearchService,
  ) {}

  @Serves(ROUTES['search/issues-and-pull-requests'])
  async search(
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<IssueSearchAnswer> {
    const query = parseGithubInput('Search', issueSearchQuerySchema, omitEmptyParameters(request.query));
    const publicUrl = this.publicUrl.forRequest(request);
    const { answer, matchCount } = await this.service.search({ caller, publicUrl }, query);
    const links = buildLinkHeader(publicUrl + request.url, query, matchCount);
    if (links) void reply.header('link', links);
    return answer;
  }
}

function buildLinkHeader(url: string, { page, per_page }: IssueSearchQuery, total: number): string {
  const lastPage = Math.ceil(Math.min(total, SEARCH_LIMITS.results) / per_page);
  const pages = {
    ...(page > 1 && { prev: page - 1 }),
    ...(page < lastPage && { next: page + 1, last: lastPage }),
    ...(page > 1 && { first: 1 }),
  };
  return Object.entries(pages)
    .map(([relation, number]) => formatPageLink(url, relation, number))
    .join(', ');
}
