import {
  ApiError,
  CursorCodec,
  ROUTES,
  SEARCH_KINDS,
  SEARCH_LIMITS,
  SOURCE_OF_KIND,
  type Caller,
  type SearchIndex,
  type SearchKind,
  type SearchPage,
  type SearchParameters,
  type SearchResult,
  type SimilarFailures,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import { toErrorQuery } from '../domain/error-query';
import { BackendApi } from '../proxy/backend-api';
import { MatchFinder } from './match-finder';
import { ResultLoader, type Searcher } from './result-loader';

const cursors = new CursorCodec('search', z.int().min(1));
const MAX_SIMILAR = 10;

@Injectable()
export class SearchService {
  constructor(
    private readonly backends: BackendApi,
    private readonly finder: MatchFinder,
    private readonly loader: ResultLoader,
  ) {}

  async search(searcher: Searcher, { q: query, kind: wanted, limit, cursor }: SearchParameters): Promise<SearchPage> {
    const offset = cursors.decode(cursor) ?? 0;
    const kinds = (wanted ? [wanted] : SEARCH_KINDS).filter((kind) => this.backends.isDeployed(SOURCE_OF_KIND[kind]));
    const matches = await this.finder.find(searcher.caller, { query, kinds, offset, limit, findsComments: true });
    const items = await this.loader.loadResults(searcher, matches);
    const { hits, total, isTotalExact, isIndexComplete } = matches;
    const hasMore = offset + limit < Math.min(total, SEARCH_LIMITS.results);
    const nextCursor = hasMore ? cursors.encode(offset + limit) : null;
    return { items, nextCursor, total: total - hits.length + items.length, isTotalExact, isIndexComplete };
  }

  async findSimilarFailures(searcher: Searcher, id: string): Promise<SimilarFailures> {
    const diagnosis = await this.backends.findById(ROUTES.getDiagnosis, id, searcher.caller);
    if (!diagnosis) throw new ApiError('not-found', 'There is no diagnosis with this id.');
    const query = toErrorQuery(diagnosis.headline ?? '');
    if (!query) return { query: null, failures: [], threads: [] };

    const find = async (kinds: SearchKind[], qualifiers: string): Promise<SearchResult[]> => {
      const request = {
        query: `${query} ${qualifiers}`,
        kinds,
        offset: 0,
        limit: MAX_SIMILAR + 1,
        findsComments: true,
      };
      return this.loader.loadResults(searcher, await this.finder.find(searcher.caller, request));
    };
    const [failures, threads] = await Promise.all([
      find(['diagnosis'], `created:<${diagnosis.createdAt} sort:created-desc`),
      find(['issue', 'pr'], ''),
    ]);
    // A ticket's discussion repeats each headline, so it would always be found. Earlier failures link to theirs.
    const { items: ownTickets } = await this.backends.get(
      ROUTES.listTickets,
      { repo: diagnosis.repo },
      searcher.caller,
    );
    const isOwnDiscussion = ({ repo, number }: SearchResult): boolean =>
      ownTickets.some(({ discussion }) => discussion?.repo === repo && discussion.number === number);
    return {
      query,
      failures: failures.slice(0, MAX_SIMILAR),
      threads: threads.filter((thread) => !isOwnDiscussion(thread)).slice(0, MAX_SIMILAR),
    };
  }

  async getIndex(caller: Caller): Promise<SearchIndex> {
    return this.withDeployedSources(await this.backends.get(ROUTES.getSearchIndex, {}, caller));
  }

  async rebuildIndex(caller: Caller): Promise<SearchIndex> {
    return this.withDeployedSources(await this.backends.post(ROUTES.rebuildSearchIndex, {}, caller));
  }

  /** The search service keeps asking a service that is not deployed, in case it is deployed later. */
  private withDeployedSources(index: SearchIndex): SearchIndex {
    const sources = index.sources.filter(({ name }) => this.backends.isDeployed(name));
    return { isRebuilding: sources.some(({ status }) => status !== 'done'), sources };
  }
}
