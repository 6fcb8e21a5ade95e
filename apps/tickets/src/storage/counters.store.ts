import { hash, randomUUID } from 'node:crypto';
import { DocumentStore, Dynamo, MAX_ACTIONS, type Write } from '@crowsnest/dynamo';
import {
  counterSchema,
  countJournalSchema,
  TicketEntities,
  ticketKeys,
  toKeyText,
  type CountChange,
  type ItemKey,
  type StoredCounter,
} from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { getCounters, SCOPES } from '../domain/lists/facets';

const MAX_JOURNALS_PER_TRANSACTION = 30;
const MAX_COUNTERS_PER_TRANSACTION = MAX_ACTIONS - MAX_JOURNALS_PER_TRANSACTION;

/** What to add to each counter, by the text of its key. */
type Increments = Map<string, StoredCounter & { key: ItemKey }>;

/**
 * Counts tickets and repositories. A transaction that changes a count adds one journal item, which is later added to the
 * counters. So the counts are exact, and two writers of runs never contend for a counter.
 */
@Injectable()
export class CountersStore {
  private readonly journals: DocumentStore<CountChange[]>;
  private readonly counters: DocumentStore<StoredCounter>;

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.journals = new DocumentStore(dynamo, log, countJournalSchema);
    this.counters = new DocumentStore(dynamo, log, counterSchema);
  }

  async list(scope: string): Promise<StoredCounter[]> {
    return (await this.counters.list(ticketKeys.counters(scope))).map(({ value }) => value);
  }

  putJournal(changes: readonly CountChange[]): Write[] {
    const summed = [...groupBy(changes, ({ facets }) => JSON.stringify(facets)).values()]
      .map((same) => ({ facets: same[0].facets, change: sumBy(same, ({ change }) => change) }))
      .filter(({ change }) => change !== 0);
    if (summed.length === 0) return [];
    const key = ticketKeys.countJournal(randomUUID(), new Date().toISOString());
    return [this.journals.put(key, summed)];
  }

  /** Counts the repositories that were there before anything was counted. Only the first call has an effect. */
  async countExistingRepos(count: number): Promise<void> {
    const key = { PK: ticketKeys.counters(SCOPES.repos), SK: 'EXISTING' };
    await this.counters.commit(this.counters.put(key, { facets: {}, count }, { expectedVersion: 0 }));
  }

  /** Adds some of the oldest journals to the counters. Returns true if more may be left. */
  async rollUpJournals(): Promise<boolean> {
    const shards = await Promise.all(
      ticketKeys.countJournalShards.map((shard) => this.journals.list(shard, {}, MAX_JOURNALS_PER_TRANSACTION)),
    );
    const journals = sortBy(shards.flat(), [({ key }) => key.SK]).slice(0, MAX_JOURNALS_PER_TRANSACTION);
    if (journals.length === 0) return false;

    const increments: Increments = new Map();
    const writes: Write[] = [];
    let isComplete = true;
    for (const { key, value, version } of journals) {
      const remaining = value.filter((change) => !tryAddIncrements(increments, change));
      isComplete = remaining.length === 0;
      writes.push(
        isComplete
          ? this.journals.delete(key, version)
          : this.journals.put(key, remaining, { expectedVersion: version }),
      );
      if (!isComplete) break;
    }
    const isCommitted = await this.journals.commit(...writes, ...(await this.increment(increments)));
    return !isCommitted || !isComplete || journals.length === MAX_JOURNALS_PER_TRANSACTION;
  }

  /** A counter that reaches 0 is deleted. */
  private async increment(increments: Increments): Promise<Write[]> {
    const changed = [...increments].filter(([, { count }]) => count !== 0);
    const found = await this.counters.getMany(changed.map(([, { key }]) => key));
    const stored = new Map(found.map((counter) => [toKeyText(counter.key), counter]));
    return changed.map(([keyText, { key, facets, count: added }]) => {
      const before = stored.get(keyText);
      const count = added + (before?.value.count ?? 0);
      return this.counters.replace(key, before, count === 0 ? undefined : { facets, count });
    });
  }
}

/** Returns false, and adds nothing, if the transaction has no room for the change. */
function tryAddIncrements(increments: Increments, { facets: all, change }: CountChange): boolean {
  const counters = getCounters(all).map(({ scope, facets }) => {
    const key = { PK: ticketKeys.counters(scope), SK: hash('sha1', JSON.stringify(facets), 'base64url') };
    return { key, keyText: toKeyText(key), facets };
  });
  const newCount = counters.filter(({ keyText }) => !increments.has(keyText)).length;
  if (increments.size + newCount > MAX_COUNTERS_PER_TRANSACTION) return false;
  for (const { key, keyText, facets } of counters) {
    increments.set(keyText, { key, facets, count: change + (increments.get(keyText)?.count ?? 0) });
  }
  return true;
}
