import {
  ApiError,
  CursorCodec,
  mirrorSchema,
  type Mirror,
  type MirroredRepo,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { Repository, type StoredMirror } from '@crowsnest/entities';
import { Clock, Metrics } from '@crowsnest/platform';
import { earliest, secondsBetween } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { countBy, sortBy } from 'es-toolkit';
import * as z from 'zod';
import { ContentTable } from '../store/content-table';
import { isCopy } from './copy/copy-edit';
import { toMirror, toMirroredRepo } from './mirror-progress';
import { MirrorsStore, type RepoSyncRecord } from './mirrors.store';

const mirrorCursors = new CursorCodec('mirrors', z.string());
const repoCursors = new CursorCodec('mirrored-repos', z.string());

export interface RepoProgress {
  readonly record: RepoSyncRecord;
  readonly progress: MirroredRepo;
}

@Injectable()
export class MirrorQueriesService {
  constructor(
    private readonly clock: Clock,
    private readonly table: ContentTable,
    private readonly store: MirrorsStore,
    metrics: Metrics,
  ) {
    metrics.gaugeByLabel('crowsnest_mirrored_repos', 'Mirrored repositories', 'status', async () => {
      const counts = countBy(await this.listAllRepos(), ({ status }) => status);
      return mirrorSchema.shape.status.options.map((status) => [status, counts[status] ?? 0]);
    });
    metrics.gauge('crowsnest_mirror_age_seconds', 'The time since the most outdated mirror was synced', async () => {
      const oldest = earliest((await this.listAllRepos()).map(({ syncedAt }) => syncedAt));
      return oldest === undefined ? undefined : secondsBetween(oldest, this.clock.now().toISOString());
    });
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<Mirror>> {
    const getPosition = ({ target }: StoredMirror): string => target.toLowerCase();
    const after = mirrorCursors.decode(cursor) ?? '';
    const found = (await this.store.list()).filter((mirror) => getPosition(mirror) > after);
    const { items, nextCursor } = mirrorCursors.page(found, limit, getPosition);
    return { items: await Promise.all(items.map((mirror) => this.present(mirror))), nextCursor };
  }

  async find(id: string): Promise<StoredMirror> {
    const mirror = (await this.store.list()).find((known) => known.id === id.toLowerCase());
    if (!mirror) throw mirrorNotFound();
    return mirror;
  }

  async present(mirror: StoredMirror): Promise<Mirror> {
    return toMirror(mirror, await this.getRepos(mirror));
  }

  async listRepos(id: string, { limit, cursor }: PageQuery): Promise<Page<MirroredRepo>> {
    const getPosition = ({ repo }: MirroredRepo): string => repo.toLowerCase();
    const after = repoCursors.decode(cursor) ?? '';
    const found = (await this.getRepos(await this.find(id))).filter((repo) => getPosition(repo) > after);
    return repoCursors.page(sortBy(found, [getPosition]), limit, getPosition);
  }

  async getProgress({ id }: StoredMirror): Promise<RepoProgress[]> {
    const reader = this.table.reader();
    const found = await Promise.all(
      (await this.store.listRepos(id)).map(async (record) => {
        const repo = await reader.get(Repository, record);
        return isCopy(repo) ? [{ record, progress: toMirroredRepo(repo, record.state) }] : [];
      }),
    );
    return found.flat();
  }

  private async getRepos(mirror: StoredMirror): Promise<MirroredRepo[]> {
    return (await this.getProgress(mirror)).map(({ progress }) => progress);
  }

  private async listAllRepos(): Promise<MirroredRepo[]> {
    return (await Promise.all((await this.store.list()).map((mirror) => this.getRepos(mirror)))).flat();
  }
}

export function mirrorNotFound(): ApiError {
  return new ApiError('not-found', 'There is no mirror with this id.');
}
