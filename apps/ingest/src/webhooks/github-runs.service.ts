import { GithubClients } from '@crowsnest/github';
import { LOGGER } from '@crowsnest/platform';
import { errorMessage, UnavailableError, withTimeout } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { findReasonToIgnore, type ClassifyContext } from '../domain/classify-run';
import type { ParsedEvent } from '../domain/parsed-event';
import { ActionsApi } from '../github/actions-api';
import { classifyGithubRun, toRawRun, type GithubRunWithRepo } from '../github/github-run';
import { RunLookups, type Attempt } from '../tracking/run-lookups';
import { RunTracker } from '../tracking/run-tracker';

/** GitHub gives up on a delivery after 10 s, and does not send it again. */
const DEADLINE_MS = 6_500;
/** How long one delivery may wait for GitHub in all, and for one lookup. */
const LOOKUPS_DEADLINE_MS = 5_500;
const LOOKUP_DEADLINE_MS = 3_000;

/** Adds what GitHub's API knows about a run to what its webhook says. */
@Injectable()
export class GithubRunsService {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly github: GithubClients,
    private readonly tracker: RunTracker,
  ) {}

  /** Neither GitHub nor the store can make this fail, because it is better to count a run without its jobs. */
  async read(given: GithubRunWithRepo, context: ClassifyContext): Promise<ParsedEvent[]> {
    if (!this.github.hasCredentials || findReasonToIgnore(toRawRun(given), context))
      return [classifyGithubRun(given, context)];
    const repo = given.repository.full_name;
    // The client is found within each lookup, so that the deadlines cover that too.
    const api = new ActionsApi({ get: async (...call) => (await this.github.forRepo(repo)).get(...call) });
    const lookups = new RunLookups(api, repo, this.createTimedAttempt());
    try {
      const tracking = this.tracker.track({ given, context, lookups, listsWorkflows: true });
      const { run, others, removals } = await withTimeout(tracking, DEADLINE_MS, 'The store');
      return [...others.map((related) => ({ related })), run, ...removals.map((related) => ({ related }))];
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      this.logger.warn(
        { cause: errorMessage(error) },
        'Cannot look up whether a workflow is red, so it is assumed to be red',
      );
      return [classifyGithubRun(given, context, await lookups.readJobs(given.run))];
    }
  }

  /** The calls for one delivery share a deadline. */
  private createTimedAttempt(): Attempt {
    let remainingMs = LOOKUPS_DEADLINE_MS;
    return async (call) => {
      if (remainingMs <= 0) return undefined;
      const startedAt = performance.now();
      try {
        return await withTimeout(call(), Math.min(remainingMs, LOOKUP_DEADLINE_MS), 'GitHub');
      } catch (error) {
        this.logger.debug({ cause: errorMessage(error) }, 'Cannot read the details of a run');
        return undefined;
      } finally {
        remainingMs -= performance.now() - startedAt;
      }
    };
  }
}
