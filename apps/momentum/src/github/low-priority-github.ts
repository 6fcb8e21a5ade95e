import { createLowPriorityWrapper, GithubClient, GithubClients, type GithubReader } from '@crowsnest/github';
import { Clock, Metrics } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** Gives the clients for reading history, which can wait, and so may use only a share of the rate limit. */
@Injectable()
export class LowPriorityGithub {
  private readonly wrap: (client: GithubClient) => GithubReader;

  constructor(
    private readonly clients: GithubClients,
    clock: Clock,
    metrics: Metrics,
  ) {
    const calls = metrics.counter(
      'crowsnest_history_calls_total',
      'Calls to GitHub for the past of repositories and candidates',
      [],
    );
    this.wrap = createLowPriorityWrapper(clock.now, () => calls.inc());
  }

  async forRepo(fullName: string): Promise<GithubReader> {
    return this.wrap(await this.clients.forRepo(fullName));
  }

  async forPublicData(): Promise<GithubReader> {
    return this.wrap(await this.clients.forPublicData());
  }
}
