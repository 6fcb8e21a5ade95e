import {
  isPattern,
  isRepoAllowed,
  LIMITS,
  toFingerprint,
  type FailingWorkflows,
  type GateQuery,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { chunk, sortBy, union } from 'es-toolkit/array';
import { toState } from '../domain/repo/repo';
import { getFailingWorkflows } from '../domain/ticket/failing-workflows';
import { FailingReposStore } from '../storage/failing-repos.store';
import { REPOS_PER_BATCH, ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';
import { BacklogService } from './backlog.service';

/** Finds the workflows that fail by their latest runs, for the deploy gate. */
@Injectable()
export class FailingWorkflowsService {
  constructor(
    private readonly backlog: BacklogService,
    private readonly repos: ReposStore,
    private readonly failingRepos: FailingReposStore,
    private readonly rules: RulesStore,
  ) {}

  async list({ repo: scope, wait }: GateQuery): Promise<FailingWorkflows> {
    const backlog = await this.backlog.wait(wait);
    const rules = await this.rules.getCurrent();
    const found = new Map<string, FailingWorkflows['failing']>();
    for (const ids of chunk(await this.findIds(scope), REPOS_PER_BATCH)) {
      for (const repo of await this.repos.getWithMergeTargets(ids)) {
        const { name } = repo.identity;
        const failing = isRepoAllowed([scope], name) ? getFailingWorkflows(toState(repo, rules)) : undefined;
        if (failing)
          found.set(
            repo.id,
            failing.map((workflow) => ({ repo: name, ...workflow })),
          );
      }
    }
    const all = sortBy([...found.values()].flat(), [({ repo }) => toFingerprint(repo)]);
    return { repoCount: found.size, backlog, failingCount: all.length, failing: all.slice(0, LIMITS.pageItems) };
  }

  /** The index can miss a repository that is new or is being renamed. The list of failing ones cannot. */
  private async findIds(scope: string): Promise<string[]> {
    if (!isPattern(scope)) return this.repos.findIdsEverNamed(scope);
    const failing: string[] = [];
    for await (const { id } of this.failingRepos.scan(scope)) failing.push(id);
    return union(failing, await this.repos.listIdsMatching(scope));
  }
}
