import { isRepoAllowed, parseInput } from '@crowsnest/contracts';
import type { WatchState } from '@crowsnest/entities';
import { GithubClients } from '@crowsnest/github';
import { Clock, LOGGER } from '@crowsnest/platform';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { findReasonToIgnore, type ClassifyContext } from '../domain/classify-run';
import { toRawRun, type GithubRunWithRepo } from '../github/github-run';
import { listedRepoSchema } from '../github/listed-repo';
import { deriveTeam } from '../teams/derive-team';
import { toTeamRepo } from '../teams/github-team-repo';
import { RepoTeamsStore } from '../teams/repo-teams.store';
import { TeamPublisher } from '../teams/team-publisher';
import { findWatchClient } from '../watches/watch-client';
import { WatchesStore } from '../watches/watches.store';

/** This runs beside the lookups for the run, within the 10 s that GitHub waits for an answer. */
const DEADLINE_MS = 5_000;

/** A new repository's first failure can come by webhook before its watch has seen the repository. */
@Injectable()
export class GithubTeamsService {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly clock: Clock,
    private readonly github: GithubClients,
    private readonly watches: WatchesStore,
    private readonly store: RepoTeamsStore,
    private readonly publisher: TeamPublisher,
  ) {}

  /** Publishes the repository's team, unless that has been done. It never fails, since the run must count anyway. */
  async publishTeam(given: GithubRunWithRepo, context: ClassifyContext): Promise<void> {
    const { id, full_name: repo } = given.repository;
    if (!id || given.run.conclusion === 'success' || findReasonToIgnore(toRawRun(given), context)) return;
    try {
      await withTimeout(this.publishForWatches(repo, id), DEADLINE_MS, 'The lookup');
    } catch (error) {
      this.logger.warn({ repo, cause: errorMessage(error) }, "Cannot look up a repository's team before its run");
    }
  }

  private async publishForWatches(repo: string, repoId: string): Promise<void> {
    for (const { value: watch } of await this.watches.listCached()) {
      const isCovered = watch.teamFrom?.length && isRepoAllowed([watch.target], repo);
      if (isCovered && !(await this.store.get(watch.id, repoId))) await this.publishForWatch(watch, repo);
    }
  }

  private async publishForWatch(watch: WatchState, repo: string): Promise<void> {
    const { target, teamFrom = [] } = watch;
    const client = await findWatchClient(this.github, watch);
    const repository = parseInput(listedRepoSchema, (await client.get(`/repos/${repo}`)).body);
    // A fork is watched only if the watch names it. It is stored all the same, so that it is not looked up again.
    const isSkipped = repository.fork && target.endsWith('/*');
    const team = await deriveTeam({
      target,
      teamFrom: isSkipped ? [] : teamFrom,
      repository: toTeamRepo(client, repository),
      before: undefined,
      hasSpareQuota: true,
      now: this.clock.now().toISOString(),
      // The next poll tries again, and shows the error on the watch.
      attempt: (_source, lookup) => lookup.read().catch(() => undefined),
    });
    await this.store.addWatch(watch);
    // A second delivery skips the lookup once the team is stored, so the team has to be published by then. If the
    // process ends in between, the next poll stores it.
    await this.publisher.publish(watch, [team]);
    await this.store.put(watch.id, team);
  }
}
