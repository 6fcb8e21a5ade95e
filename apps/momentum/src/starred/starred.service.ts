import {
  validationError,
  type Caller,
  type StarredPage,
  type StarredRepoQuery,
  type StarredSync,
} from '@crowsnest/contracts';
import { GithubClients, GithubUnavailableError } from '@crowsnest/github';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { User } from '../database/entities';
import { getFreshness, isTooOldToServe, LIST_TTL_MS } from '../domain/freshness';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import { listStarredPages, type Star } from '../github/listing-api';
import { listStarred, replaceStarred, type FetchedStars } from './starred.store';

/** Each page holds 100 stars. Without a token, more pages would use up the 60 calls that are allowed in an hour. */
const MAX_PAGES = { withToken: 20, withoutToken: 5 };
const FETCH_TIMEOUT_MS = 25_000;

@Injectable()
export class StarredService {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly github: GithubClients,
  ) {}

  /** Syncs first if the stored list is a day old. */
  async list(query: StarredRepoQuery, caller: Caller): Promise<StarredPage> {
    const now = this.clock.now();
    const { login, syncedAt } = await this.getSyncState(caller);
    if (login && !query.cursor && (!syncedAt || getFreshness(syncedAt, LIST_TTL_MS, now).isStale)) {
      await this.fetchAndStore(login, caller).catch((error: unknown) => {
        const isServable =
          error instanceof GithubUnavailableError && syncedAt && !isTooOldToServe(syncedAt, LIST_TTL_MS, now);
        if (!isServable) throw toApiError(error, 'login', login);
      });
    }
    return this.database.asUser(caller, (sql) => listStarred(sql, query, now));
  }

  async sync(requestedLogin: string | undefined, caller: Caller): Promise<StarredSync> {
    const login = requestedLogin ?? (await this.getSyncState(caller)).login;
    if (!login)
      throw validationError([{ field: 'login', message: 'is required the first time: whose GitHub stars to fetch' }]);
    return this.fetchAndStore(login, caller).catch((error: unknown) => {
      throw toApiError(error, 'login', login);
    });
  }

  private async getSyncState(caller: Caller): Promise<{ login?: string | null; syncedAt?: Date | null }> {
    const user = await this.database.asUser(caller, (sql) => sql.findOneBy(User, { id: caller.id }));
    return { login: user?.stars_login ?? user?.github_username, syncedAt: user?.last_sync };
  }

  private async fetchAndStore(login: string, caller: Caller): Promise<StarredSync> {
    const { stars, isComplete } = await withGithubTimeout(this.fetch(login), FETCH_TIMEOUT_MS);
    const now = this.clock.now();
    await this.database.asService((sql) => replaceStarred(sql, caller.id, login, { stars, isComplete }, now));
    return { login, count: stars.length, isComplete, syncedAt: now.toISOString() };
  }

  /** Private repositories are left out, because the server's token may belong to this user and so see them. */
  private async fetch(login: string): Promise<FetchedStars> {
    const github = await this.github.forPublicData();
    const maxPages = github.hasToken ? MAX_PAGES.withToken : MAX_PAGES.withoutToken;
    const stars = new Map<number, Star>();
    let isComplete = true;
    for await (const page of listStarredPages(github, login, maxPages)) {
      for (const star of page.stars) if (!star.repo.private) stars.set(star.repo.id, star);
      isComplete = !page.hasMore;
    }
    return { stars: [...stars.values()], isComplete };
  }
}
