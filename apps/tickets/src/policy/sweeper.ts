import { fingerprintOf, matchesPattern } from '@crowsnest/contracts';
import { addMilliseconds } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { Repo } from '../repos/repo';
import { RepoEditor } from '../repos/repo-editor';
import { ReposStore } from '../repos/repos.store';
import { review, unignoredOf } from './review';
import { isPattern } from './rules';
import { RulesStore } from './rules.store';

const EVERY_MS = 5_000;
/** By then, runs that were decided under the old rule have been stored, and the index shows their repositories. */
const SETTLED_AFTER_MS = 3_000;
const CONCURRENT_EDITS = 8;

/** Brings the tickets that exist into line with a changed rule. */
@Injectable()
export class Sweeper extends BackgroundJob {
  constructor(
    private readonly context: ServiceContext,
    private readonly rules: RulesStore,
    private readonly repos: ReposStore,
    private readonly editor: RepoEditor,
  ) {
    super(context.logger, EVERY_MS, 'Cannot apply a changed policy yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const settledBefore = addMilliseconds(this.context.now().toISOString(), -SETTLED_AFTER_MS);
    const swept = new Set<string>();
    for (const pending of await this.rules.pendingSweeps()) {
      const { scope, changedAt } = pending.value;
      if (changedAt > settledBefore) continue;
      if (!swept.has(scope)) await this.sweep(scope, Infinity, signal);
      if (signal.aborted) return;
      swept.add(scope);
      await this.rules.endSweep(pending);
    }
  }

  async sweep(scope: string, mostRead: number, signal?: AbortSignal): Promise<void> {
    const rules = await this.rules.current();
    if (Object.keys(rules.ruleOf(scope)?.expectedSince ?? {}).length > 0) await this.editor.ensureKnown(scope);
    const cause = { at: this.context.now().toISOString(), actor: null, via: 'policy' };
    const visit = async (repo: Repo): Promise<void> => {
      const policy = rules.policyOf(repo.name);
      if (repo.latestFailure || policy.expectRuns.length > 0 || unignoredOf(repo, policy).length > 0)
        await this.editor.edit(repo.id, (work) => review(work, cause));
    };
    const repos = isPattern(scope)
      ? this.matching(fingerprintOf(scope), mostRead, signal)
      : await this.repos.named(scope);
    await pMap(repos, visit, { concurrency: CONCURRENT_EDITS });
  }

  private async *matching(pattern: string, mostRead: number, signal?: AbortSignal): AsyncGenerator<Repo> {
    const prefix = pattern.slice(0, pattern.indexOf('*'));
    let read = 0;
    for await (const repo of this.repos.byName(prefix)) {
      const name = fingerprintOf(repo.name);
      if (!name.startsWith(prefix) || ++read > mostRead || signal?.aborted) return;
      if (matchesPattern(pattern, name)) yield repo;
    }
  }
}
