import { numberedEvent, type AuditFields, type Watch, type WatchEvent } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, Outbox, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  IngestEntities,
  ingestKeys,
  quotaUsageSchema,
  watchedRepoSchema,
  watchStateSchema,
  type QuotaUsage,
  type WatchedRepo,
  type WatchState,
} from '@crowsnest/entities';
import { AuditLog, type Actor } from '@crowsnest/platform';
import { CachedRead } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** Bounds how long a change takes to reach another replica. */
const CACHE_TTL_MS = 1_000;

@Injectable()
export class WatchesStore {
  private readonly watches: DocumentStore<WatchState>;
  private readonly repos: DocumentStore<WatchedRepo>;
  private readonly usages: DocumentStore<QuotaUsage>;
  private readonly cache = new CachedRead(() => this.list(), CACHE_TTL_MS);

  constructor(
    dynamo: Dynamo,
    { table }: IngestEntities,
    private readonly outbox: Outbox,
    private readonly audit: AuditLog,
  ) {
    this.watches = new DocumentStore(dynamo, table, watchStateSchema);
    this.repos = new DocumentStore(dynamo, table, watchedRepoSchema);
    this.usages = new DocumentStore(dynamo, table, quotaUsageSchema);
  }

  /** Sorted by target. */
  list(): Promise<StoredDocument<WatchState>[]> {
    return this.watches.list(ingestKeys.watches);
  }

  /** Like `list`, but it may miss what another replica or a poll has just changed. */
  listCached(): Promise<StoredDocument<WatchState>[]> {
    return this.cache.get();
  }

  add(watch: WatchState, actor: Actor): Promise<boolean> {
    const { id, target } = watch;
    return this.commitChange(this.watches.put(ingestKeys.watch(target), watch, { expectedVersion: 0 }), actor, {
      action: 'watch.created',
      target,
      targetId: id,
      after: toAuditFields(watch),
    });
  }

  /** Does nothing if the watch has gone meanwhile. */
  async update(
    { key, value: before }: StoredDocument<WatchState>,
    state: WatchState,
    event?: { type: WatchEvent['type']; watch: Watch; time: string },
  ): Promise<void> {
    // Read again, because the same target may have been removed and added during a long round.
    const current = await this.watches.get(key);
    if (current?.value.id !== before.id || current.value.announced !== before.announced) return;
    const events = event
      ? [
          numberedEvent('ingest', state.announced, {
            type: event.type,
            time: event.time,
            subject: state.id,
            data: { watch: event.watch },
          }),
        ]
      : [];
    // An admin may have changed the settings during the round.
    const merged = { ...state, teamFrom: current.value.teamFrom };
    await this.outbox.commit(
      this.outbox.prepare([this.watches.put(key, merged, { expectedVersion: current.version })], events),
    );
  }

  /** Stores an admin's change. Returns false if the watch has changed since it was read. */
  edit(stored: StoredDocument<WatchState>, state: WatchState, actor: Actor): Promise<boolean> {
    const { id, target } = state;
    const before = toAuditFields(stored.value);
    const after = toAuditFields(state);
    const write = this.watches.replace(stored.key, stored, state);
    return this.commitChange(write, actor, { action: 'watch.updated', target, targetId: id, before, after });
  }

  async remove({ key, value }: StoredDocument<WatchState>, actor: Actor): Promise<void> {
    const { id, target } = value;
    const before = toAuditFields(value);
    await this.commitChange(this.watches.delete(key), actor, { action: 'watch.deleted', target, targetId: id, before });
    await this.deleteRepos(id);
  }

  async listRepos(watchId: string): Promise<Map<string, WatchedRepo>> {
    return new Map((await this.repos.list(ingestKeys.watchedRepos(watchId))).map(({ key, value }) => [key.SK, value]));
  }

  async putRepo(watchId: string, repoId: string, repo: WatchedRepo): Promise<void> {
    await this.repos.commit(this.repos.put(ingestKeys.watchedRepo(watchId, repoId), repo));
  }

  async deleteRepos(watchId: string): Promise<void> {
    const stored = await this.repos.list(ingestKeys.watchedRepos(watchId));
    await this.repos.commitEach(stored.map(({ key }) => this.repos.delete(key)));
  }

  async getQuotaUsage(installationId: number | undefined): Promise<QuotaUsage | undefined> {
    return (await this.usages.get(ingestKeys.quotaUsage(installationId)))?.value;
  }

  async putQuotaUsage(installationId: number | undefined, usage: QuotaUsage): Promise<void> {
    await this.usages.commit(this.usages.put(ingestKeys.quotaUsage(installationId), usage));
  }

  private commitChange(write: Write, actor: Actor, entry: AuditFields): Promise<boolean> {
    return this.audit
      .record(actor, entry, (auditWrites) => this.watches.commit(write, ...auditWrites))
      .finally(() => this.cache.clear());
  }
}

function toAuditFields({ target, teamFrom }: WatchState): object {
  return teamFrom?.length ? { target, teamFrom } : { target };
}
