import {
  ApiError,
  MAX_RELATED_ISSUES,
  parseGithubRepoName,
  ROUTES,
  type Caller,
  type MirrorLookup,
  type RelatedIssue,
  type TicketRelated,
} from '@crowsnest/contracts';
import { LOGGER } from '@crowsnest/platform';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import * as z from 'zod';
import { listGithubFailures, type HostFailures } from '../domain/github-failures';
import { buildCandidateQuery, extractKeywords, selectMatches } from '../domain/headline-match';
import { BackendApi } from '../proxy/backend-api';
import { MatchFinder } from '../search/match-finder';
import { ResultLoader, type Searcher } from '../search/result-loader';

const TIMEOUT_MS = 10_000;
/** The search results that are compared with the headline. */
const MAX_CANDIDATES = 50;
const NOTHING: TicketRelated = { mirror: null, pullRequests: [], issues: [], unavailable: [] };

/** Joins a ticket with its repository's mirror. Content and search check the caller's rights, and may be down. */
@Injectable()
export class RelatedService {
  constructor(
    private readonly backends: BackendApi,
    private readonly finder: MatchFinder,
    private readonly loader: ResultLoader,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  async get(id: string, searcher: Searcher): Promise<TicketRelated> {
    const { caller } = searcher;
    const ticket = z.guid().safeParse(id).success
      ? await this.backends.findById(ROUTES.getTicket, id, caller)
      : undefined;
    if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
    if (!parseGithubRepoName(ticket.repo)) return NOTHING;

    for (const failures of listGithubFailures(ticket)) {
      const found = await this.unlessDown(this.lookUpMirror(ticket.repo, failures, caller));
      if (!found) return { ...NOTHING, unavailable: ['pullRequests', 'issues'] };
      if (!found.mirror) continue;
      const issues = await this.unlessDown(this.findIssues(found.mirror.repo, failures, searcher));
      return { ...found, issues: issues ?? [], unavailable: issues ? [] : ['issues'] };
    }
    return NOTHING;
  }

  private lookUpMirror(repo: string, { host, firstRedCommits }: HostFailures, caller: Caller): Promise<MirrorLookup> {
    const commit = firstRedCommits.filter((sha) => /^[\da-f]{4,64}$/i.test(sha));
    return this.backends.get(ROUTES.lookUpMirror, { repo, host, commit }, caller);
  }

  private async findIssues(repo: string, { headline = '' }: HostFailures, searcher: Searcher): Promise<RelatedIssue[]> {
    const keywords = extractKeywords(headline);
    if (keywords.length === 0) return [];
    const query = buildCandidateQuery(repo, keywords);
    const { hits } = await this.finder.find(searcher.caller, {
      query,
      kinds: ['issue'],
      offset: 0,
      limit: MAX_CANDIDATES,
    });
    const threads = await this.loader.loadThreads(searcher, hits);
    const candidates = [...threads].flatMap(([hit, { issue }]) =>
      // The index may not know yet that an issue was closed.
      'number' in hit && issue.state === 'open' ? { ...issue, number: hit.number } : [],
    );
    return selectMatches(keywords, candidates)
      .slice(0, MAX_RELATED_ISSUES)
      .map(({ number, title }) => ({ repo, number, title }));
  }

  private async unlessDown<T>(read: Promise<T>): Promise<T | undefined> {
    try {
      return await withTimeout(read, TIMEOUT_MS, 'The request');
    } catch (error) {
      this.logger.warn({ cause: errorMessage(error) }, "A ticket's related items cannot be read");
      return undefined;
    }
  }
}
