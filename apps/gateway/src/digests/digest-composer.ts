import {
  INTERNAL_DIGEST_ROUTES,
  isPattern,
  MAX_DIGEST_ITEMS,
  patternsOverlap,
  ROUTES,
  truncate,
  type Caller,
  type Digest,
  type DigestQuery,
  type RadarDigest,
  type RadarDigestQuery,
  type RepoFilters,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { filterAsync } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import { isServiceMissing } from '../common/optional-services';
import { findWatchProblem } from '../domain/gate';
import { BackendApi, withId } from '../proxy/backend-api';
import { DiagnosisReader } from './diagnosis-reader';
import { createRepoMatcher, type RepoMatcher } from './repo-matcher';

const BACKLOG_WAIT_SECONDS = 5;
/** Limits on the warnings, which keep a stored digest small. */
const MAX_WARNINGS = 30;
const MAX_WARNING_CHARACTERS = 300;

/** Composes a digest from the public routes. It fails without the tickets service, and names any other that is down. */
@Injectable()
export class DigestComposer {
  constructor(
    private readonly clock: Clock,
    private readonly backends: BackendApi,
    private readonly diagnosis: DiagnosisReader,
  ) {}

  /** A channel's digest also has the radars that have joined it. */
  async compose({ days, from, to, teams, repos }: DigestQuery, caller: Caller, channelId?: string): Promise<Digest> {
    const filters = { teams, repos };
    const matchesRepo = createRepoMatcher(this.backends, filters, caller);
    // The warnings are found first, so that the statistics include everything that had arrived by those checks.
    const watchWarnings = await this.checkWatches(filters, matchesRepo, caller).catch((error: unknown) => {
      if (!(error instanceof UnavailableError) && !isServiceMissing(error)) throw error;
      return ['The ingest service does not answer, so new failures may be missing.'];
    });
    const warnings = [...(await this.checkBacklog(caller)), ...watchWarnings];
    const stats = await this.backends.get(ROUTES.getStats, { days: days?.toString(), from, to, ...filters }, caller);
    const createdAt = this.clock.now().toISOString();

    const [causes, flakyTests] = await Promise.all([
      this.diagnosis.findTopCauses(stats, filters, caller),
      this.diagnosis.findFlakiestTests(matchesRepo, caller),
    ]).catch((error: unknown) => {
      if (error instanceof UnavailableError) warnings.push('The causes and the flaky tests could not be read.');
      else if (!isServiceMissing(error)) throw error;
      return [null, null];
    });
    const radars = await this.findRadars(channelId, { from: stats.from, to: stats.to, repos }, caller).catch(
      (error: unknown) => {
        if (error instanceof UnavailableError) warnings.push('The radars could not be read.');
        else if (!isServiceMissing(error)) throw error;
        return [];
      },
    );
    return {
      ...omit(stats, ['days', 'repo', 'team', 'episodesPerDay', 'daily', 'flakiest']),
      teams: teams ?? null,
      repos: repos ?? null,
      createdAt,
      longestRed: stats.longestRed.slice(0, MAX_DIGEST_ITEMS),
      causes,
      flakyTests,
      radars: radars.length > 0 ? radars : undefined,
      warnings: limitWarnings(warnings),
    };
  }

  private async findRadars(
    channelId: string | undefined,
    query: RadarDigestQuery,
    caller: Caller,
  ): Promise<RadarDigest[]> {
    if (!channelId) return [];
    return (await this.backends.get(withId(INTERNAL_DIGEST_ROUTES.listRadars, channelId), query, caller)).items;
  }

  private async checkBacklog(caller: Caller): Promise<string[]> {
    const query = { limit: '1', wait: String(BACKLOG_WAIT_SECONDS) };
    const { backlog } = await this.backends.get(ROUTES.checkTickets, query, caller);
    return backlog > 0 ? ['Some reports have not been applied yet, so new failures may be missing.'] : [];
  }

  /** A watch on many repositories can affect any team. */
  private async checkWatches({ repos }: RepoFilters, matchesRepo: RepoMatcher, caller: Caller): Promise<string[]> {
    const warnings: string[] = [];
    for (const watch of await this.backends.listAll(ROUTES.listWatches, caller)) {
      const { target, refusedCount, refusedRepos: allRefused = [] } = watch;
      if (!findWatchProblem(watch, '*')) continue;
      const isRelevant = isPattern(target)
        ? (repos?.some((pattern) => patternsOverlap(pattern, target)) ?? true)
        : await matchesRepo(target);
      if (!isRelevant) continue;
      const refusedRepos = await filterAsync(allRefused, (repo) => matchesRepo(repo));
      const narrowed = { ...watch, refusedRepos, refusedCount: refusedCount - allRefused.length + refusedRepos.length };
      const problem = findWatchProblem(narrowed, '*');
      if (problem) warnings.push(`The watch on ${target} ${problem}.`);
    }
    return warnings;
  }
}

function limitWarnings(warnings: readonly string[]): string[] {
  const kept = warnings.slice(0, MAX_WARNINGS).map((warning) => truncate(warning, MAX_WARNING_CHARACTERS));
  return warnings.length > kept.length ? [...kept, `There are ${warnings.length - kept.length} more warnings.`] : kept;
}
