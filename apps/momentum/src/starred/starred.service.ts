import {
  validationError,
  type Caller,
  type Page,
  type PageQuery,
  type StarredRepository,
  type StarredSync,
} from '@crowsnest/contracts';
import { GithubClient, GithubUnavailableError } from '@crowsnest/github';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Database } from '../database/database';
import { User } from '../database/entities';
import { getFreshness, isTooOldToServe, LIST_TTL_MS } from '../domain/freshness';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import { timestampSchema, repoSchema, parseResponse } from '../github/schemas';
import { paginate } from '../github/rest-api';
import { listStarred, replaceStarred, type Star } from './starred.store';

const starSchema = z.object({ starred_at: timestampSchema, repo: repoSchema });

/** Of 100 stars each. Without a token, more would use up the hour's 60 calls. */
const MAX_PAGES = { withToken: 20, without: 5 };
const PATIENCE_MS = 25_000;

@Injectable()
export class StarredService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly github: GithubClient,
  ) {}

  /** Syncs first, once what is stored is a day old. */
  async list(query: PageQuery, caller: Caller): Promise<Page<StarredRepository>> {
    const now = this.context.now();
    const { login, syncedAt } = await this.stateOf(caller);
    if (login && !query.cursor && (!syncedAt || getFreshness(syncedAt, LIST_TTL_MS, now).isStale)) {
      await this.fetchAndStore(login, caller).catch((error: unknown) => {
        const isServable =
          error instanceof GithubUnavailableError && syncedAt && !isTooOldToServe(syncedAt, LIST_TTL_MS, now);
        if (!isServable) throw toApiError(error, 'login', login);
      });
    }
    return this.database.asUser(caller, (sql) => listStarred(sql, query, now));
  }

  async sync(given: string | undefined, caller: Caller): Promise<StarredSync> {
    const login = given ?? (await this.stateOf(caller)).login;
    if (!login)
      throw validationError([{ field: 'login', message: 'is required the first time: whose GitHub stars to fetch' }]);
    return this.fetchAndStore(login, caller).catch((error: unknown) => {
      throw toApiError(error, 'login', login);
    });
  }

  private async stateOf(caller: Caller): Promise<{ login?: string | null; syncedAt?: Date | null }> {
    const user = await this.database.asUser(caller, (sql) => sql.findOneBy(User, { id: caller.id }));
    return { login: user?.stars_login ?? user?.github_username, syncedAt: user?.last_sync };
  }

  private async fetchAndStore(login: string, caller: Caller): Promise<StarredSync> {
    const { stars, isComplete } = await withGithubTimeout(this.fetch(login), PATIENCE_MS);
    const now = this.context.now();
    await this.database.asService((sql) => replaceStarred(sql, caller.id, login, stars, now));
    return { login, count: stars.length, isComplete, syncedAt: now.toISOString() };
  }

  /** The server's token may be that very user's, and see their private stars too. */
  private async fetch(login: string): Promise<{ stars: Star[]; isComplete: boolean }> {
    const most = this.github.hasToken ? MAX_PAGES.withToken : MAX_PAGES.without;
    const stars = new Map<number, Star>();
    let isComplete = true;
    for await (const { body, links } of paginate(
      this.github,
      `/users/${login}/starred?per_page=100`,
      most,
      'application/vnd.github.star+json',
    )) {
      for (const star of parseResponse(z.array(starSchema), body))
        if (!star.repo.private) stars.set(star.repo.id, star);
      isComplete = !links.next;
    }
    return { stars: [...stars.values()], isComplete };
  }
}
