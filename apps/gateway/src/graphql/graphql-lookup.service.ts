import {
  ApiError,
  type Caller,
  type GraphqlAccounts,
  type GraphqlLookups,
  type GraphqlNeeds,
  type GraphqlSearch,
  type GraphqlSearchResult,
} from '@crowsnest/contracts';
import { LOGGER } from '@crowsnest/platform';
import { UnavailableError } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit';
import type { Logger } from 'pino';
import { isServiceMissing } from '../common/optional-services';
import { MatchFinder } from '../search/match-finder';
import { AccountsStore } from '../storage/accounts.store';

const SEARCH_UNAVAILABLE =
  'This search needs the search service, which is down or not deployed. Filters within `repo:` or `org:` work without it.';

/** Looks up what the content service needs for a GraphQL request, and cannot know by itself. */
@Injectable()
export class GraphqlLookupService {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly accounts: AccountsStore,
    private readonly finder: MatchFinder,
  ) {}

  async find(needs: GraphqlNeeds, caller: Caller): Promise<GraphqlLookups> {
    const [accounts, searches] = await Promise.all([
      needs.accounts ? this.listAccounts() : undefined,
      Promise.all(needs.searches.map(async (search) => ({ search, result: await this.search(search, caller) }))),
    ]);
    return { accounts, searches };
  }

  private async listAccounts(): Promise<GraphqlAccounts> {
    const [users, organizations] = await Promise.all([this.accounts.listAll(), this.accounts.listOrganizationNames()]);
    return {
      users: users
        .filter(({ deletedAt }) => !deletedAt)
        .map((user) => pick(user, ['id', 'login', 'role', 'createdAt'])),
      organizations,
    };
  }

  /** A search that fails is an error of its own field, so the request's other fields are still answered. */
  private async search(
    { query, isAdvanced, offset, count }: GraphqlSearch,
    caller: Caller,
  ): Promise<GraphqlSearchResult> {
    try {
      // As in REST, asking for at most one result gives the exact count.
      const request = { query, isAdvanced, offset, limit: count, countsAll: count <= 1 };
      const { total, hits } = await this.finder.find(caller, { ...request, kinds: ['issue', 'pr'] });
      return { total, hits: hits.filter((hit) => 'repoId' in hit) };
    } catch (error) {
      if (error instanceof UnavailableError) this.logger.warn({ cause: error.message }, 'A search could not be served');
      if (isServiceMissing(error) || error instanceof UnavailableError)
        return { error: SEARCH_UNAVAILABLE, isUnavailable: true };
      if (error instanceof ApiError) return { error: error.message, isUnavailable: false };
      throw error;
    }
  }
}
