import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { addMilliseconds, inBatches } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { getsFirstTeam } from '../domain/repo/apply-decision';
import { toState } from '../domain/repo/repo';
import { canPolicyAffect } from '../domain/ticket/rules/policy';
import { REPOS_PER_ROUND, ReposService, type CommandFactory } from '../repos/repos.service';
import { ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';

const INTERVAL_MS = 5_000;
/** By this time, runs that were decided under the old rule have been stored, and the index lists their repositories. */
const SWEEP_DELAY_MS = 3_000;

/** Applies each changed rule to the repositories that it covers. */
@Injectable()
export class PolicySweepJob extends BackgroundJob {
  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly rules: RulesStore,
    private readonly reposStore: ReposStore,
    private readonly repos: ReposService,
  ) {
    super(logger, INTERVAL_MS, 'Cannot apply a changed policy yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const changedBefore = addMilliseconds(this.clock.now().toISOString(), -SWEEP_DELAY_MS);
    const sweptScopes = new Set<string>();
    for (const pending of await this.rules.listPendingSweeps()) {
      const { scope, changedAt } = pending.value;
      if (changedAt > changedBefore) continue;
      if (!sweptScopes.has(scope)) await this.sweep(scope, Infinity, signal);
      if (signal.aborted) return;
      sweptScopes.add(scope);
      await this.rules.deleteSweep(pending);
    }
  }

  async sweep(scope: string, maxRepos: number, signal?: AbortSignal): Promise<void> {
    const rules = await this.rules.getCurrent();
    const expectsNamedWorkflows = Object.keys(rules.findRule(scope)?.expectedSince ?? {}).length > 0;
    if (expectsNamedWorkflows) await this.repos.ensureExists(scope);

    const cause = { at: this.clock.now().toISOString(), actor: null, via: 'policy' };
    const applyPolicy: CommandFactory = (now) => ({ type: 'applyPolicy', cause, now });
    for await (const repos of inBatches(this.reposStore.scanMatching(scope, maxRepos), REPOS_PER_ROUND)) {
      if (signal?.aborted) return;
      const affected = repos.filter((repo) => {
        const state = toState(repo, rules);
        return canPolicyAffect(state) || getsFirstTeam(repo.statistics, state.policy);
      });
      await this.repos.executeEach(new Map(affected.map(({ id }) => [id, applyPolicy])));
    }
  }

  /** Runs the job as soon as a rule that has just changed can be applied, without waiting for the next interval. */
  wakeWhenSweepIsDue(): void {
    setTimeout(() => this.wake(), SWEEP_DELAY_MS).unref();
  }
}
