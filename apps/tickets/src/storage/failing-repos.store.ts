import { isRed, isRepoAllowed, type Ticket } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, mergeSorted, type StoredDocument, type Write } from '@crowsnest/dynamo';
import { expiryAfter, failingRepoSchema, TicketEntities, ticketKeys, type FailingRepo } from '@crowsnest/entities';
import { inBatches } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import type { Repo } from '../domain/repo/repo';
import { UnitOfWork, type Snapshot } from '../domain/repo/unit-of-work';
import { mayBeFailing } from '../domain/ticket/failing-workflows';

/** Longer than any reading of the list takes. */
const MERGED_ENTRY_DAYS = 1;
const FIRST_PAGE_SIZE = 50;

/**
 * One small item for each repository that may be failing. The gates read these, and not an index: an index lags, and its
 * entries move while it is being read. These are read with strong consistency, and their keys never change.
 */
@Injectable()
export class FailingReposStore {
  private readonly entries: DocumentStore<FailingRepo>;

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.entries = new DocumentStore(dynamo, log, failingRepoSchema);
  }

  /** Without a `scope`, which is a name or a pattern, it yields all. */
  async *scan(scope?: string): AsyncGenerator<FailingRepo> {
    const shards = ticketKeys.failingShards.map((shard) => this.scanShard(shard));
    const patterns = scope === undefined ? undefined : [scope];
    for await (const { value } of mergeSorted(shards, ({ key }) => key.SK, false))
      if (isRepoAllowed(patterns, value.name)) yield value;
  }

  update(repo: Repo, unit: UnitOfWork): Write[] {
    const stored = unit.findStoredRepo(repo.id);
    const before = stored && toFailingRepo(stored, unit.findStoredTicket(repo.id));
    const after = toFailingRepo(repo, unit.findTicket(repo.id));
    if (isDeepStrictEqual(before, after)) return [];
    const key = ticketKeys.failing(repo.id);
    if (after) return [this.entries.put(key, after)];
    // A reader may have passed the place of the merge target's new entry, and must then find it through this one.
    return before && repo.identity.mergedInto
      ? [this.entries.put(key, before, { expiresAt: expiryAfter(new Date().toISOString(), MERGED_ENTRY_DAYS) })]
      : [this.entries.delete(key)];
  }

  /** Leaves an existing entry alone, because it is at least as new. */
  async addMissing({ repos, tickets }: Snapshot): Promise<void> {
    const entries = [...repos.values()].flatMap((repo) => toFailingRepo(repo, tickets.get(repo.id)) ?? []);
    await this.entries.commitEach(
      entries.map((entry) => this.entries.put(ticketKeys.failing(entry.id), entry, { expectedVersion: 0 })),
    );
  }

  /** The first page is short, because a check ends as soon as it has found enough red tickets. */
  private async *scanShard(shard: string): AsyncGenerator<StoredDocument<FailingRepo>[]> {
    const first = await this.entries.list(shard, {}, FIRST_PAGE_SIZE);
    const after = first[FIRST_PAGE_SIZE - 1]?.key.SK;
    yield first;
    if (after) yield* inBatches(this.entries.query(shard, { after }), FIRST_PAGE_SIZE);
  }
}

function toFailingRepo({ id, identity, ci }: Repo, ticket: Ticket | undefined): FailingRepo | undefined {
  const isTicketRed = isRed(ticket);
  const isFailing = !identity.mergedInto && (isTicketRed || mayBeFailing(ci));
  return isFailing ? { id, name: identity.name, isTicketRed } : undefined;
}
