import {
  MAX_DIGEST_ITEMS,
  passesRepoFilters,
  ROUTES,
  truncate,
  type Caller,
  type Cause,
  type Digest,
  type Period,
  type RepoFilters,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { orderBy } from 'es-toolkit/array';
import { BackendApi, withId } from '../proxy/backend-api';
import type { RepoMatcher } from './repo-matcher';

type TopCause = NonNullable<Digest['causes']>[number];
type FlakyTest = NonNullable<Digest['flakyTests']>[number];

const MAX_NAME_CHARACTERS = 300;

/** Finds the top causes and the flakiest tests of a part of the fleet. */
@Injectable()
export class DiagnosisReader {
  constructor(private readonly backends: BackendApi) {}

  async findTopCauses(period: Period, filters: RepoFilters, caller: Caller): Promise<TopCause[]> {
    let top: TopCause[] = [];
    for (const cause of orderBy(await this.listCauses(period, caller), ['repoCount'], ['desc'])) {
      // Filters only make a cause smaller, so none of the remaining ones can enter the list.
      if (cause.repoCount <= (top[MAX_DIGEST_ITEMS - 1]?.repoCount ?? 0)) break;
      const counts = await this.countRepos(cause, filters, caller);
      if (counts.repoCount === 0) continue;
      const candidates = [...top, { id: cause.id, title: cause.title, ...counts }];
      top = orderBy(candidates, ['repoCount', 'redCount'], ['desc', 'desc']).slice(0, MAX_DIGEST_ITEMS);
    }
    return top;
  }

  async findFlakiestTests(matchesRepo: RepoMatcher, caller: Caller): Promise<FlakyTest[]> {
    const found: FlakyTest[] = [];
    for await (const { repo, job, name, flakeCount } of this.backends.scan(ROUTES.listTests, caller, {
      flaky: 'true',
    })) {
      if (flakeCount === 0 || !(await matchesRepo(repo))) continue;
      if (found.push({ repo, job, name: truncate(name, MAX_NAME_CHARACTERS), flakeCount }) === MAX_DIGEST_ITEMS) break;
    }
    return orderBy(found, ['flakeCount'], ['desc']);
  }

  /** Returns the causes that are open, and those that were found in the period. */
  private async listCauses({ from, to }: Period, caller: Caller): Promise<Cause[]> {
    const open = await this.backends.listAll(ROUTES.listCauses, caller, { status: 'open' });
    const byId = new Map(open.map((cause) => [cause.id, cause]));
    for await (const cause of this.backends.scan(ROUTES.listCauses, caller, { status: 'done' })) {
      const date = cause.createdAt.slice(0, 10);
      if (date < from) break;
      if (date <= to) byId.set(cause.id, cause);
    }
    return [...byId.values()];
  }

  private async countRepos(
    { id, repoCount, redCount }: Cause,
    filters: RepoFilters,
    caller: Caller,
  ): Promise<Pick<Cause, 'repoCount' | 'redCount'>> {
    if (!filters.teams && !filters.repos) return { repoCount, redCount };
    const route = withId(ROUTES.listCauseRepos, id);
    const repos = (await this.backends.listAll(route, caller)).filter((repo) => passesRepoFilters(filters, repo));
    return { repoCount: repos.length, redCount: repos.filter(({ status }) => status === 'red').length };
  }
}
