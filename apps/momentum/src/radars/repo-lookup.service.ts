import { validationError, type Caller, type RepoReference } from '@crowsnest/contracts';
import { sleep } from '@crowsnest/utils';
import { GithubClient, GithubRequestError } from '@crowsnest/github';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { Repository } from '../database/entities';
import { findHostedId, notHostedError } from '../hosted/hosted.store';
import { getRepository, isHostedId, saveDetails } from '../repositories/repositories.store';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import type { FetchedRepo } from '../github/schemas';
import { fetchRepo } from '../github/rest-api';

export type FoundRepo =
  { readonly hostedId: number } | { readonly fetched: FetchedRepo; readonly requested: string | number };

/** The event of a repository that was created a moment ago may still be on its way. */
const PAUSES_MS = [50, 150, 400];

/** Finds what a user means to track: a hosted repository, else one on GitHub. */
@Injectable()
export class RepoLookupService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly github: GithubClient,
  ) {}

  async find(reference: RepoReference, caller: Caller): Promise<FoundRepo> {
    if ('id' in reference) {
      const { id } = reference;
      if (isHostedId(id)) return { hostedId: id };
      const placeholder =
        id < 0 ? await this.database.asUser(caller, (sql) => getRepository(sql, String(id))) : undefined;
      return this.findOnGithub(placeholder?.full_name ?? id, caller);
    }
    const { name, host, isHosted } = reference;
    if (host) {
      if (['github.com', new URL(this.context.settings.github.webUrl).hostname].includes(host))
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
      const late = await this.findHosted(name, PAUSES_MS);
      if (late) return late;
      throw error;
    }
  }

  private async findHosted(name: string, pausesMs: readonly number[]): Promise<FoundRepo | undefined> {
    for (const pauseMs of [0, ...pausesMs]) {
      await sleep(pauseMs);
      const hostedId = await this.database.asService((sql) => findHostedId(sql, name));
      if (hostedId) return { hostedId };
    }
    return undefined;
  }

  private async findOnGithub(requested: string | number, caller: Caller): Promise<FoundRepo> {
    try {
      const fetched = await withGithubTimeout(fetchRepo(this.github, requested));
      // The server's one token may see more than this user should.
      if (!fetched.repo.private || caller.role === 'admin') return { fetched, requested };
      await this.database.asService(async (sql) => {
        if (await sql.existsBy(Repository, { github_id: fetched.repo.id }))
          await saveDetails(sql, [fetched], this.context.now(), this.context.settings.momentum.thresholds);
      });
      throw new GithubRequestError(404, 'private');
    } catch (error) {
      throw toApiError(error, 'repo', requested);
    }
  }
}
