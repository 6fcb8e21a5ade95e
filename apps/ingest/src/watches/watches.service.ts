import {
  ApiError,
  CursorCodec,
  getWatchHost,
  LIMITS,
  type Caller,
  type Page,
  type PageQuery,
  type Watch,
  type WatchPatch,
} from '@crowsnest/contracts';
import type { StoredDocument } from '@crowsnest/dynamo';
import type { WatchState } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import { GitlabPollJob } from './gitlab-poll.job';
import { PollJob } from './poll.job';
import { createWatchState, toWatchResponse } from './watch-state';
import { WatchesStore } from './watches.store';

const cursors = new CursorCodec('watches', z.string());

@Injectable()
export class WatchesService {
  constructor(
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    private readonly clock: Clock,
    private readonly store: WatchesStore,
    private readonly pollJob: PollJob,
    private readonly gitlabPollJob: GitlabPollJob,
  ) {}

  async list({ limit, cursor }: PageQuery): Promise<Page<Watch>> {
    const after = cursors.decode(cursor) ?? '';
    const found = (await this.store.list()).filter(({ key }) => key.SK > after);
    const { items, nextCursor } = cursors.page(found, limit, ({ key }) => key.SK);
    return { items: items.map(({ value }) => this.present(value)), nextCursor };
  }

  async get(id: string): Promise<Watch> {
    return this.present((await this.find(id)).value);
  }

  async add(
    target: string,
    caller: Pick<Caller, 'login'>,
    options: Pick<WatchState, 'requiresApp' | 'teamFrom'> = {},
  ): Promise<Watch> {
    if ((await this.store.list()).length >= LIMITS.watches) {
      throw new ApiError(
        'limit-reached',
        `There can be at most ${LIMITS.watches} watches. A watch on owner/* covers all of that owner's repositories.`,
      );
    }
    const watch = createWatchState({
      id: randomUUID(),
      target,
      createdAt: this.clock.now().toISOString(),
      createdBy: caller.login,
      ...options,
    });
    if (!(await this.store.add(watch, caller))) throw new ApiError('already-watched', `${target} is already watched.`);
    this.wakePollJob(watch);
    return this.present(watch);
  }

  async update(id: string, patch: WatchPatch, caller: Caller): Promise<Watch> {
    const watch = await retryOnConflict(async () => {
      const stored = await this.find(id);
      const teamFrom = patch.teamFrom ?? [];
      if (patch.teamFrom === undefined || isDeepStrictEqual(teamFrom, stored.value.teamFrom ?? [])) return stored.value;
      const changed: WatchState = { ...stored.value, teamFrom, teamError: undefined };
      return (await this.store.edit(stored, changed, caller)) ? changed : VERSION_CONFLICT;
    });
    this.wakePollJob(watch);
    return this.present(watch);
  }

  async remove(id: string, caller: Caller): Promise<void> {
    await this.store.remove(await this.find(id), caller);
  }

  private async find(id: string): Promise<StoredDocument<WatchState>> {
    const found = (await this.store.list()).find(({ value }) => value.id === id.toLowerCase());
    if (!found) throw new ApiError('not-found', 'There is no watch with this id.');
    return found;
  }

  private wakePollJob({ target }: WatchState): void {
    (getWatchHost(target) === 'GitLab' ? this.gitlabPollJob : this.pollJob).wake();
  }

  private present(state: WatchState): Watch {
    return toWatchResponse(state, this.config.watchIntervalMs, this.clock.now().toISOString());
  }
}
