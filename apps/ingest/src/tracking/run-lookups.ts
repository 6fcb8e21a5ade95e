import type { KnownWorkflows } from '@crowsnest/entities';
import type { ActionsApi } from '../github/actions-api';
import type { GithubRun, RunJobs } from '../github/github-run';
import { readRunJobs } from '../github/run-jobs';

/** Makes a call to GitHub, and returns undefined if it fails in a way that is to be tolerated. */
export type Attempt = <T>(call: () => Promise<T>) => Promise<T | undefined>;

/** The calls about one repository that a run can lead to. Each is made once, however often a write is retried. */
export class RunLookups {
  private readonly results = new Map<string, Promise<unknown>>();

  constructor(
    private readonly api: ActionsApi,
    private readonly repo: string,
    private readonly attempt: Attempt,
  ) {}

  readJobs(run: GithubRun): Promise<RunJobs | undefined> {
    return this.once(`jobs ${run.id} ${run.run_attempt ?? 1}`, () => readRunJobs(this.api, this.repo, run));
  }

  listWorkflows(): Promise<KnownWorkflows | undefined> {
    return this.once('workflows', () => this.api.listWorkflows(this.repo, { byId: {} }));
  }

  isBranchDeleted(branch: string): Promise<boolean | undefined> {
    return this.once(`branch ${branch}`, () => this.api.isBranchDeleted(this.repo, branch));
  }

  private once<T>(key: string, call: () => Promise<T>): Promise<T | undefined> {
    if (!this.results.has(key)) this.results.set(key, this.attempt(call));
    return this.results.get(key) as Promise<T | undefined>;
  }
}
