import { numberedEvent, type Watch, type WatchEvent } from '@crowsnest/contracts';
import { DocumentStore, Outbox, type StoredDocument } from '@crowsnest/dynamo';
import { IngestEntities, ingestKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { QuotaUsage } from './rate-limit-budget';
import type { PollState } from '../polling/poll-state';
import type { WatchState } from './watch-state';

/** An archived repository's runs are forgotten, so that it starts afresh if it comes back. */
export type WatchedRepo = PollState | 'archived';

@Injectable()
export class WatchesStore {
  private readonly watches: DocumentStore<WatchState>;
  private readonly repos: DocumentStore<WatchedRepo>;
  private readonly spendings: DocumentStore<QuotaUsage>;

  constructor(
    { dynamo }: ServiceContext,
    { table }: IngestEntities,
    private readonly outbox: Outbox,
  ) {
    this.watches = new DocumentStore(dynamo, table, z.any());
    this.repos = new DocumentStore(dynamo, table, z.any());
    this.spendings = new DocumentStore(dynamo, table, z.any());
  }

  /** By target. */
  all(): Promise<StoredDocument<WatchState>[]> {
    return this.watches.list(ingestKeys.watches);
  }

  add(watch: WatchState): Promise<boolean> {
    return this.watches.commit(this.watches.put(ingestKeys.watch(watch.target), watch, { expectedVersion: 0 }));
  }

  /** Does nothing if the watch has gone meanwhile. */
  async update(
    { key, value: before }: StoredDocument<WatchState>,
    state: WatchState,
    news?: { type: WatchEvent['type']; watch: Watch; time: string },
  ): Promise<void> {
    // Read again, because the same target may have been removed and added during a long round.
    const current = await this.watches.get(key);
    if (current?.value.id !== before.id || current.value.announced !== before.announced) return;
    const events = news
      ? [
          numberedEvent('ingest', state.announced, {
            type: news.type,
            time: news.time,
            subject: state.id,
            data: { watch: news.watch },
          }),
        ]
      : [];
    await this.outbox.commit(
      this.outbox.prepare([this.watches.put(key, state, { expectedVersion: current.version })], events),
    );
  }

  async remove({ key, value }: StoredDocument<WatchState>): Promise<void> {
    await this.watches.commit(this.watches.delete(key));
    await this.forgetRepos(value.id);
  }

  async reposOf(watchId: string): Promise<Map<string, WatchedRepo>> {
    return new Map((await this.repos.list(ingestKeys.watchedRepos(watchId))).map(({ key, value }) => [key.SK, value]));
  }

  async putRepo(watchId: string, repoId: string, repo: WatchedRepo): Promise<void> {
    await this.repos.commit(this.repos.put(ingestKeys.watchedRepo(watchId, repoId), repo));
  }

  async forgetRepos(watchId: string): Promise<void> {
    const stored = await this.repos.list(ingestKeys.watchedRepos(watchId));
    await this.repos.commitEach(stored.map(({ key }) => this.repos.delete(key)));
  }

  async getSpending(): Promise<QuotaUsage | undefined> {
    return (await this.spendings.get(ingestKeys.spending))?.value;
  }

  async putSpending(spending: QuotaUsage): Promise<void> {
    await this.spendings.commit(this.spendings.put(ingestKeys.spending, spending));
  }
}
