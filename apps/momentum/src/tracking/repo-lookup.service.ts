import { validationError, type Caller, type RepoReference } from '@crowsnest/contracts';
import { GithubClients, GithubRequestError } from '@crowsnest/github';
import { Clock } from '@crowsnest/platform';
import { sleep } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { Repository } from '../database/entities';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import { fetchRepo } from '../github/rest-api';
import type { FetchedRepo } from '../github/schemas';
import { findHostedId, notHostedError } from '../hosted/hosted.store';
import { getRepository, isHostedId, saveDetails } from '../storage/repositories.store';

export type FoundRepo =
  { readonly hostedId: number } | { readonly fetched: FetchedRepo; readonly requested: string | number };

/** The event about a hosted repository that was created a moment ago may not have arrived yet. */
const RETRY_DELAYS_MS = [50, 150, 400];

/** Finds the repository that a user wants to track: a hosted one if it exists, otherwise one on GitHub. */
@Injectable()
export class RepoLookupService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly github: GithubClients,
  ) {}

  async find(reference: RepoReference, caller: Caller): Promise<FoundRepo> {
    if ('id' in reference) {
      const { id } = reference;
      if (isHostedId(id)) return { hostedId: id };
      if (id >= 0) return this.findOnGithub(id, caller);
      const imported = await this.database.asUser(caller, (sql) => getRepository(sql, String(id)));
      return this.find(imported.github_id < 0 ? { name: imported.full_name } : { id: imported.github_id }, caller);
    }
    const { name, host, isHosted } = reference;
    if (host) {
      if (['github.com', new URL(this.config.github.webUrl).hostname].includes(host))
        return this.findOnGithub(name, caller);
      throw validationError([
        { field: 'repo', message: `is on ${host}, and only GitHub's and hosted repositories can be tracked` },
      ]);
    }
    try {
      const found = (await this.findHosted(name, [])) ?? (isHosted ? undefined : await this.findOnGithub(name, caller));
      if (found) return found;
      throw notHostedError();
    } catch (error) {
      const late = await this.findHosted(name, RETRY_DELAYS_MS);
      if (late) return late;
      throw error;
    }
  }

  private async findHosted(name: string, delaysMs: readonly number[]): Promise<FoundRepo | undefined> {
    for (const delayMs of [0, ...delaysMs]) {
      await sleep(delayMs);
      const hostedId = await this.database.asService((sql) => findHostedId(sql, name));
      if (hostedId) return { hostedId };
    }
    return undefined;
  }

  private async findOnGithub(requested: string | number, caller: Caller): Promise<FoundRepo> {
    try {
      const client = typeof requested === 'string' ? this.github.forRepo(requested) : this.github.forPublicData();
      const fetched = await withGithubTimeout(client.then((github) => fetchRepo(github, requested)));
      // The server's token may see private repositories that this user must not.
      if (!fetched.repo.private || caller.role === 'admin') return { fetched, requested };
      await this.database.asService(async (sql) => {
        if (await sql.existsBy(Repository, { github_id: fetched.repo.id }))
          await saveDetails(sql, [fetched], this.clock.now(), this.config.thresholds);
      });
      throw new GithubRequestError(404, 'private');
    } catch (error) {
      throw toApiError(error, 'repo', requested);
    }
  }
}
