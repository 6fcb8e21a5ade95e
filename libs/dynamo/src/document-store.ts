import { DocumentEntities, hasExpired, parseStored, type ItemKey, type SharedTable } from '@crowsnest/entities';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { QueryCommand, type Query } from 'dynamodb-toolbox/table/actions/query';
import type * as z from 'zod';
import type { Dynamo } from './dynamo';
import { buildDelete, buildPut, fromStoredItem } from './items';
import { getItems } from './reads';
import { commitWriteGroups, type Write } from './transactions';

export interface StoredDocument<T> {
  readonly key: ItemKey;
  readonly value: T;
  /** The value as it is stored. */
  readonly json: string;
  readonly version: number;
}

export interface QueryOptions {
  /** The range of sort keys. Both `from` and `to` are inclusive. */
  readonly from?: string;
  readonly to?: string;
  /** The last sort key of the previous page. It is exclusive. */
  readonly after?: string;
  readonly isDescending?: boolean;
  readonly pageSize?: number;
}

export interface PutOptions {
  /** The write succeeds only if the item is still at this version. 0 means that the item must not exist. */
  readonly expectedVersion?: number;
  readonly expiresAt?: number;
}

export interface DocumentStoreOptions {
  /** The clock by which documents expire. */
  readonly now?: () => Date;
  /**
   * If true, reads also return the documents that have expired but are not deleted yet. Documents that expire and are
   * written with `expectedVersion` need this, or a write could never succeed while an expired one exists.
   */
  readonly includeExpired?: boolean;
}

type Item = FormattedItem<DocumentEntities['document']>;

/** Stores JSON documents of one type in a shared table. Reads are strongly consistent, and by default omit expired ones. */
export class DocumentStore<T> {
  private readonly entity: DocumentEntities['document'];

  constructor(
    private readonly dynamo: Dynamo,
    private readonly table: SharedTable,
    private readonly schema: z.ZodType<T>,
    private readonly options: DocumentStoreOptions = {},
  ) {
    this.entity = new DocumentEntities(table).document;
  }

  async get(key: ItemKey): Promise<StoredDocument<T> | undefined> {
    return (await this.getMany([key]))[0];
  }

  /** Returns the documents that exist, in no particular order. */
  async getMany(keys: readonly ItemKey[]): Promise<StoredDocument<T>[]> {
    return this.toDocuments(await getItems(this.entity, keys));
  }

  async *query(
    partition: string,
    { from, to, after, isDescending = false, pageSize }: QueryOptions = {},
  ): AsyncGenerator<StoredDocument<T>> {
    const low = after && !isDescending && after > (from ?? '') ? after : from;
    const high = after && isDescending && !(to && to < after) ? after : to;
    if (low && high && Buffer.compare(Buffer.from(low), Buffer.from(high)) > 0) return;
    const command = this.table
      .build(QueryCommand)
      .query({ partition, range: toKeyRange(low, high) })
      .options({ consistent: true, reverse: isDescending, limit: pageSize });
    for await (const { Items = [] } of command.paginate()) {
      yield* this.toDocuments(Items.map((item) => fromStoredItem(this.entity, item))).filter(
        ({ key }) => key.SK !== after,
      );
    }
  }

  async list(partition: string, options: QueryOptions = {}, limit = Infinity): Promise<StoredDocument<T>[]> {
    const found: StoredDocument<T>[] = [];
    for await (const stored of this.query(partition, {
      pageSize: limit < Infinity ? limit + 1 : undefined,
      ...options,
    })) {
      if (found.push(stored) >= limit) break;
    }
    return found;
  }

  put({ PK, SK }: ItemKey, value: T, { expectedVersion, expiresAt }: PutOptions = {}): Write {
    const item = { PK, SK, json: JSON.stringify(value), version: (expectedVersion ?? 0) + 1, expiresAt };
    return buildPut(this.entity, item, expectedVersion);
  }

  /** For a copy of another service's data. The event's sequence number is its version, and an older one is refused. */
  putIfNewer({ PK, SK }: ItemKey, value: T, version: number, expiresAt?: number): Write {
    const write = buildPut(this.entity, { PK, SK, json: JSON.stringify(value), version, expiresAt });
    Object.assign(write.Put ?? {}, {
      ConditionExpression: 'attribute_not_exists(version) OR version <= :version',
      ExpressionAttributeValues: { ':version': version },
    });
    return write;
  }

  delete(key: ItemKey, expectedVersion?: number): Write {
    return buildDelete(this.entity, key, expectedVersion);
  }

  /**
   * Puts or deletes a document, if it is still as it was read. A deleted document's versions start again, so this
   * compares its content too.
   */
  replace(key: ItemKey, before: StoredDocument<T> | undefined, value: T | undefined): Write {
    const expectedVersion = before?.version ?? 0;
    const write = value === undefined ? this.delete(key, expectedVersion) : this.put(key, value, { expectedVersion });
    if (before) {
      Object.assign(write.Put ?? write.Delete ?? {}, {
        ConditionExpression: 'version = :read AND #json = :json',
        ExpressionAttributeNames: { '#json': 'json' },
        ExpressionAttributeValues: { ':read': expectedVersion, ':json': before.json },
      });
    }
    return write;
  }

  /** Commits the writes in one transaction. Returns false if a condition failed. */
  async commit(...writes: Write[]): Promise<boolean> {
    let isCommitted = false;
    await commitWriteGroups(this.dynamo, [{ writes }], (committed) => (isCommitted = committed.length > 0));
    return isCommitted;
  }

  /** Commits the writes independently. One whose condition fails is skipped. */
  async commitEach(writes: readonly Write[]): Promise<void> {
    await commitWriteGroups(
      this.dynamo,
      writes.map((write) => ({ writes: [write] })),
      () => undefined,
    );
  }

  private toDocuments(items: readonly Item[]): StoredDocument<T>[] {
    const { includeExpired } = this.options;
    const now = this.options.now?.() ?? new Date();
    return items
      .filter(({ expiresAt }) => includeExpired || expiresAt === undefined || !hasExpired({ expiresAt }, now))
      .map(({ PK, SK, json, version }) => ({ key: { PK, SK }, value: parseStored(this.schema, json), json, version }));
  }
}

function toKeyRange(low: string | undefined, high: string | undefined): Query<SharedTable>['range'] {
  if (low && high) return { between: [low, high] };
  if (low) return { gte: low };
  return high ? { lte: high } : undefined;
}
