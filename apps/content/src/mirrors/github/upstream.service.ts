import { isSameName, upstreamRepoSchema, type UpstreamRepo } from '@crowsnest/contracts';
import {
  createLowPriorityWrapper,
  GithubClient,
  GithubClients,
  RepoLister,
  type GithubReader,
} from '@crowsnest/github';
import { Clock, Metrics, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Inject, Injectable } from '@nestjs/common';

/** Chooses the credential for each of the mirrors' calls to GitHub. */
@Injectable()
export class UpstreamService {
  /** Where GitHub's pages are. */
  readonly webUrl: string;
  isClosed = false;
  private readonly clients: GithubClients;
  private readonly withQuota: (client: GithubClient) => GithubReader;

  constructor(@Inject(SETTINGS) { github }: Settings, clock: Clock, metrics: Metrics) {
    this.webUrl = github.webUrl;
    this.clients = new GithubClients(github, clock.now);
    const calls = metrics.counter('crowsnest_mirror_calls_total', 'Calls that mirrors have made to GitHub', ['cost']);
    this.withQuota = createLowPriorityWrapper(clock.now, (isPaid) => calls.inc({ cost: isPaid ? 'paid' : 'free' }));
  }

  async forRepo(fullName: string): Promise<GithubReader> {
    return this.withQuota(await this.clients.forRepo(fullName));
  }

  /** Returns `previous`, which has ETags, unless the target's credential has changed. */
  async getLister(target: string, previous?: TargetLister): Promise<TargetLister> {
    const [owner = '', name] = target.split('/');
    const github = name === '*' ? this.withQuota(await this.clients.forOwner(owner)) : await this.forRepo(target);
    if (previous?.github === github) return previous;
    const isInstalled = isSameName(github.installation?.owner ?? '', owner);
    return { github, repos: new RepoLister(github, target, upstreamRepoSchema, isInstalled) };
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.isClosed = true;
    this.clients.close();
  }
}

export interface TargetLister {
  readonly github: GithubReader;
  readonly repos: RepoLister<UpstreamRepo>;
}
