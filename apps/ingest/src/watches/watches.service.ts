import { randomUUID } from 'node:crypto';
import {
  CursorCodec,
  LIMITS,
  ApiError,
  type Caller,
  type Page,
  type PageQuery,
  type Watch,
} from '@crowsnest/contracts';
import type { StoredDocument } from '@crowsnest/dynamo';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Poller } from './poller.job';
import { createWatchState, toWatchResponse, type WatchState } from './watch-state';
import { WatchesStore } from './watches.store';

const cursors = new CursorCodec('watches', z.string());

@Injectable()
export class WatchesService {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: WatchesStore,
    private readonly poller: Poller,
  ) {}

  async list({ limit, cursor }: PageQuery): Promise<Page<Watch>> {
    const after = cursors.decode(cursor) ?? '';
    const found = (await this.store.all()).filter(({ key }) => key.SK > after);
    const { items, nextCursor } = cursors.page(found, limit, ({ key }) => key.SK);
    return { items: items.map(({ value }) => this.present(value)), nextCursor };
  }

  async get(id: string): Promise<Watch> {
    return this.present((await this.find(id)).value);
  }

  async add(target: string, { login }: Caller): Promise<Watch> {
    if ((await this.store.all()).length >= LIMITS.watches) {
      throw new ApiError(
        'limit-reached',
        `There can be ${LIMITS.watches} watches. One of owner/* covers all of that owner's repositories.`,
      );
    }
    const watch = createWatchState({
      id: randomUUID(),
      target,
      createdAt: this.context.now().toISOString(),
      createdBy: login,
    });
    if (!(await this.store.add(watch))) throw new ApiError('already-watched', `${target} is watched already.`);
    this.poller.wake();
    return this.present(watch);
  }

  async remove(id: string): Promise<void> {
    await this.store.remove(await this.find(id));
  }

  private async find(id: string): Promise<StoredDocument<WatchState>> {
    const found = (await this.store.all()).find(({ value }) => value.id === id.toLowerCase());
    if (!found) throw new ApiError('not-found', 'There is no watch with this id.');
    return found;
  }

  private present(state: WatchState): Watch {
    return toWatchResponse(state, this.context.settings.ingest.watchIntervalMs, this.context.now().toISOString());
  }
}
