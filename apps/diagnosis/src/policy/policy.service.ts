import { getLag, type Bus } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { BUS } from '@crowsnest/platform';
import { UnavailableError } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import { getLogSettings, type LogSettings } from '../domain/log-settings';
import { PolicyStore } from '../storage/policy.store';

const CATCH_UP_RETRIES = { retries: 8, minTimeout: 20, maxTimeout: 2_000 };

@Injectable()
export class PolicyService {
  private hasCaughtUp = false;

  constructor(
    @Inject(BUS) private readonly bus: Bus,
    private readonly store: PolicyStore,
  ) {}

  /** Returns a function that gives a repository's settings. */
  async load(): Promise<(repo: string) => LogSettings> {
    if (!this.hasCaughtUp) await pRetry(() => this.assertCaughtUp(), CATCH_UP_RETRIES);
    const rules = await this.store.getRules();
    return (repo) => getLogSettings(rules, repo);
  }

  async getSettings(repo: string): Promise<LogSettings> {
    return (await this.load())(repo);
  }

  /** No log may be read before the service has learned what was forbidden while it was not running. */
  private async assertCaughtUp(): Promise<void> {
    if ((await getLag(this.bus, 'diagnosis', TOPICS.policyEvents)) > 0) {
      throw new UnavailableError('The diagnosis service has not read the policy yet');
    }
    this.hasCaughtUp = true;
  }
}
