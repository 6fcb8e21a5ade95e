import {
  getShownLogin,
  isSameName,
  type Caller,
  type MirrorLookup,
  type MirrorLookupQuery,
  type MirrorOwners,
} from '@crowsnest/contracts';
import type { User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit';
import { ContextService } from '../core/context.service';
import { MirrorsStore } from '../mirrors/mirrors.store';
import { findMirrorOf, findPullByCommit } from '../model/mirror-lookups';
import { findVisibleRepo, isVisible } from '../model/permissions';
import { ContentTable } from '../store/content-table';

@Injectable()
export class MirrorLookupService {
  constructor(
    private readonly table: ContentTable,
    private readonly contexts: ContextService,
    private readonly mirrors: MirrorsStore,
  ) {}

  async listOwners(caller: Caller): Promise<MirrorOwners> {
    const viewer = await this.contexts.getViewer(caller, []);
    const owners = new Set<string>();
    for (const { id, owner } of await this.mirrors.list())
      if (!owners.has(owner) && (await this.hasVisibleRepo(id, viewer))) owners.add(owner);
    return { items: [...owners].map((login) => ({ login })) };
  }

  async find({ repo: name, host, commit: commits = [] }: MirrorLookupQuery, caller: Caller): Promise<MirrorLookup> {
    const reader = this.table.reader();
    const [found, viewer] = await Promise.all([findMirrorOf(reader, name), this.contexts.getViewer(caller, [])]);
    const isOnHost = (url: string): boolean => host === undefined || isSameName(new URL(url).hostname, host);
    if (!found?.mirror || !isOnHost(found.mirror.upstream_url) || !(await isVisible(reader, found, viewer)))
      return { mirror: null, pullRequests: [] };

    const repo = `${found.owner}/${found.repo_name}`;
    const pulls = await Promise.all(
      commits.map(async (commit) => {
        const pull = await findPullByCommit(reader, found, commit);
        if (!pull) return [];
        const { pr_number: number, title, status: state, author } = pull;
        return [{ repo, number, title, state, author: getShownLogin(author), commit }];
      }),
    );
    return {
      mirror: { repo, upstreamUrl: found.mirror.upstream_url, syncedAt: found.mirror.synced_at ?? null },
      pullRequests: uniqBy(pulls.flat(), ({ number }) => number),
    };
  }

  private async hasVisibleRepo(mirrorId: string, viewer: User): Promise<boolean> {
    const reader = this.table.reader();
    for await (const scopes of this.mirrors.listScopes(mirrorId)) {
      const visible = await Promise.all(scopes.map((scope) => findVisibleRepo(reader, scope, viewer)));
      if (visible.some(Boolean)) return true;
    }
    return false;
  }
}
