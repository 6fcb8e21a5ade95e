import { DocumentEntities, hasExpired, parseStored, type ItemKey, type SharedTable } from '@crowsnest/entities';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import type { z } from 'zod';
import type { Dynamo } from './dynamo';
import { buildDelete, buildPut, fromStoredItem } from './items';
import { getItems } from './reads';
import { commitWriteGroups, type Write } from './transactions';

export interface StoredDocument<T> {
  readonly key: ItemKey;
  readonly value: T;
  readonly version: number;
}

export interface QueryOptions {
  /** Both ends are included. */
  readonly from?: string;
  readonly to?: string;
  /** Where a page of a list ended. It is left out. */
  readonly after?: string;
  readonly isDescending?: boolean;
  readonly pageSize?: number;
}

export interface PutOptions {
  /** The write holds only if the item is still at this version, where 0 means absent. */
  readonly expectedVersion?: number;
  readonly expiresAt?: number;
}

type Item = FormattedItem<DocumentEntities['document']>;

/** JSON values of one type in a shared table. Reads are strongly consistent, and leave out what has expired. */
export class DocumentStore<T> {
  private readonly entity: DocumentEntities['document'];

  constructor(
    private readonly dynamo: Dynamo,
    private readonly table: SharedTable,
    private readonly schema: z.ZodType<T>,
    private readonly now: () => Date = () => new Date(),
  ) {
    this.entity = new DocumentEntities(table).document;
  }

  async get(key: ItemKey): Promise<StoredDocument<T> | undefined> {
    return (await this.getMany([key]))[0];
  }

  /** In no order. */
  async getMany(keys: readonly ItemKey[]): Promise<StoredDocument<T>[]> {
    return this.toLiveDocuments(await getItems(this.entity, keys));
  }

  async *query(
    partition: string,
    { from, to, after, isDescending = false, pageSize }: QueryOptions = {},
  ): AsyncGenerator<StoredDocument<T>> {
    const low = after && !isDescending && after > (from ?? '') ? after : from;
    const high = after && isDescending && !(to && to < after) ? after : to;
    if (low && high && Buffer.compare(Buffer.from(low), Buffer.from(high)) > 0) return;
    const range =
      low && high
        ? { between: [low, high] as [string, string] }
        : low
          ? { gte: low }
          : high
            ? { lte: high }
            : undefined;
    const command = this.table
      .build(QueryCommand)
      .query({ partition, range })
      .options({ consistent: true, reverse: isDescending, limit: pageSize });
    for await (const { Items = [] } of command.paginate()) {
      yield* this.toLiveDocuments(Items.map((item) => fromStoredItem(this.entity, item))).filter(
        ({ key }) => key.SK !== after,
      );
    }
  }

  async list(partition: string, span: QueryOptions = {}, limit = Infinity): Promise<StoredDocument<T>[]> {
    const found: StoredDocument<T>[] = [];
    for await (const stored of this.query(partition, { pageSize: limit < Infinity ? limit + 1 : undefined, ...span })) {
      if (found.push(stored) >= limit) break;
    }
    return found;
  }

  put({ PK, SK }: ItemKey, value: T, { expectedVersion, expiresAt }: PutOptions = {}): Write {
    const item = { PK, SK, json: JSON.stringify(value), version: (expectedVersion ?? 0) + 1, expiresAt };
    return buildPut(this.entity, item, expectedVersion);
  }

  delete(key: ItemKey, expectedVersion?: number): Write {
    return buildDelete(this.entity, key, expectedVersion);
  }

  /** All or nothing. Returns false if a condition failed. */
  async commit(...writes: Write[]): Promise<boolean> {
    let isDone = false;
    await commitWriteGroups(this.dynamo, [{ writes }], (committed) => (isDone = committed.length > 0));
    return isDone;
  }

  /** Each by itself. */
  async commitEach(writes: readonly Write[]): Promise<void> {
    await commitWriteGroups(
      this.dynamo,
      writes.map((write) => ({ writes: [write] })),
      () => undefined,
    );
  }

  private toLiveDocuments(items: readonly Item[]): StoredDocument<T>[] {
    const now = this.now();
    return items
      .filter(({ expiresAt }) => expiresAt === undefined || !hasExpired({ expiresAt }, now))
      .map(({ PK, SK, json, version }) => ({ key: { PK, SK }, value: parseStored(this.schema, json), version }));
  }
}
