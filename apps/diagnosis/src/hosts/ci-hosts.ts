import { SOURCES } from '@crowsnest/contracts';
import { GithubClient } from '@crowsnest/github';
import { GitlabClient } from '@crowsnest/gitlab';
import type { Settings } from '@crowsnest/settings';
import type { CiHost } from './ci-host';
import { GithubBudget } from './github-budget';
import { GithubHost } from './github-host';
import { GitlabHost } from './gitlab-host';

/** The CI hosts for which there is a token. */
export class CiHosts {
  private readonly bySource = new Map<string, CiHost>();

  constructor({ github, gitlab: { url, token }, ingest }: Settings, now: () => Date) {
    if (github.token) {
      const host = new GithubHost(new GithubClient(github, now), new GithubBudget(ingest.watchQuotaShare), now);
      this.bySource.set(SOURCES.githubActions, host);
    }
    if (token) this.bySource.set(SOURCES.gitlabCi, new GitlabHost(new GitlabClient({ url, token })));
  }

  get sources(): string[] {
    return [...this.bySource.keys()];
  }

  find(source: string): CiHost | undefined {
    return this.bySource.get(source);
  }

  close(): void {
    for (const host of this.bySource.values()) host.close();
  }
}
