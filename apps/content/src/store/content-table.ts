import { QueryCommand, UpdateCommand } from '@aws-sdk/lib-dynamodb';
import { CONTENT_LIMITS } from '@crowsnest/contracts';
import { buildDelete, buildPut, batchGetRaw, fromStoredItem, type StoredItem, type Write } from '@crowsnest/dynamo';
import {
  ContentEntities,
  IdBlocks,
  indexKeysOf,
  storedPosition,
  type ItemKey,
  type KeyRange,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { keyText, Reader, type Found } from './reader';
import type { Staged } from './work';

export const IDS_PER_BLOCK = 100_000;

const MAX_ENTRIES_PER_QUERY = 500;
/** Sorts after every position. */
const LAST = '\x7f';

/** The part of a range to read. Positions are ASCII. */
export interface Slice {
  readonly isDescending: boolean;
  /** Where to go on from; it is left out. */
  readonly after?: string;
  readonly lowest?: string;
  /** For entries that are held on to, since items can be large. */
  readonly isKeysOnly?: boolean;
  /** About how many entries will be needed. */
  readonly wanted: number;
}

export interface Entry {
  readonly position: string;
  readonly key: ItemKey;
  /** Absent where the entry is from an index, which holds keys alone and may lag. */
  readonly item?: unknown;
}

/** The only code that talks to the table. */
@Injectable()
export class ContentTable {
  /** Concurrent requests share a call. It remembers nothing, so each read starts after it was asked for. */
  private readonly loader = new DataLoader<ItemKey, Found | undefined>((keys) => this.read(keys), {
    cache: false,
    batchScheduleFn: setImmediate,
  });

  constructor(private readonly entities: ContentEntities) {}

  reader(): Reader {
    const asked = new Map<string, Promise<Found | undefined>>();
    return new Reader((key) => {
      const finding = asked.get(keyText(key)) ?? this.loader.load(key);
      asked.set(keyText(key), finding);
      return finding;
    });
  }

  async *entries(
    range: KeyRange,
    { isDescending, after, lowest = '', wanted, isKeysOnly }: Slice,
  ): AsyncGenerator<Entry[]> {
    const { index = '', partition, prefix, isInverted = false } = range;
    const isForward = isDescending === isInverted;
    const start = after === undefined ? undefined : storedPosition(range, after);
    const [low, high] = isForward ? [start && start > lowest ? start : lowest, LAST] : [lowest, start ?? LAST];
    if (low > high) return;

    const { table } = this.entities;
    const query = {
      TableName: table.getName(),
      IndexName: index || undefined,
      ConsistentRead: !index,
      KeyConditionExpression: `${index}PK = :partition AND ${index}SK BETWEEN :low AND :high`,
      ExpressionAttributeValues: { ':partition': partition, ':low': prefix + low, ':high': prefix + high },
      ScanIndexForward: isForward,
      ProjectionExpression: isKeysOnly && !index ? 'PK, SK' : undefined,
    };
    let ExclusiveStartKey: StoredItem | undefined;
    for (let Limit = wanted + (start ? 1 : 0); ; Limit = Math.min(MAX_ENTRIES_PER_QUERY, 4 * Limit)) {
      const page = await table.getDocumentClient().send(new QueryCommand({ ExclusiveStartKey, Limit, ...query }));
      const entries = (page.Items ?? []).map((stored: StoredItem) => ({
        position: storedPosition(range, (stored[`${index}SK`] as string).slice(prefix.length)),
        key: { PK: stored.PK, SK: stored.SK } as ItemKey,
        item: index || isKeysOnly ? undefined : this.decode(stored).item,
      }));
      yield entries.filter(({ position }) => position !== after);
      ExclusiveStartKey = page.LastEvaluatedKey;
      if (!ExclusiveStartKey) return;
    }
  }

  /** The first items of a range, as the reader sees them. Any that it has lost are left out. */
  async first<Item>(range: KeyRange, most: number, reader: Reader): Promise<Item[]> {
    for await (const entries of this.entries(range, { isDescending: false, wanted: most })) {
      if (entries.length === 0) continue;
      return (await Promise.all(entries.map(({ key }) => reader.at<Item>(key)))).filter((item) => item !== undefined);
    }
    return [];
  }

  writeOf({ kind, key, item, isRemoved, version }: Staged): Write {
    const entity = this.entities.named(kind.name);
    if (isRemoved) return buildDelete(entity, key, version);
    const values = version === undefined ? item : { ...item, version: version + 1 };
    const write = buildPut(entity, values as StoredItem, version);
    // The parser drops attributes that the schema does not name, so the index keys are added after it has run.
    Object.assign(write.Put?.Item ?? {}, indexKeysOf(kind.placementsOf(item)));
    return write;
  }

  /** A retry may skip a block, which does no harm. */
  async takeIdBlock(): Promise<number> {
    const { taken } = await this.update(IdBlocks.keyOf({}), {
      UpdateExpression: 'ADD taken :one SET #kind = :kind',
      ExpressionAttributeNames: { '#kind': this.entities.table.entityAttributeSavedAs },
      ExpressionAttributeValues: { ':one': 1, ':kind': IdBlocks.name },
    });
    return CONTENT_LIMITS.idFloor + (taken as number) * IDS_PER_BLOCK;
  }

  /** Fails every write that has already read the item, and changes nothing else. */
  async outdate(key: ItemKey): Promise<void> {
    await this.update(key, {
      UpdateExpression: 'ADD version :one',
      ConditionExpression: 'attribute_exists(version)',
      ExpressionAttributeValues: { ':one': 1 },
    });
  }

  private async read(keys: readonly ItemKey[]): Promise<(Found | undefined)[]> {
    const stored = await batchGetRaw(this.entities.table, keys);
    const found = new Map(stored.map((item) => [keyText(item as ItemKey), this.decode(item)]));
    return keys.map((key) => found.get(keyText(key)));
  }

  private async update(Key: ItemKey, change: Partial<UpdateCommand['input']>): Promise<StoredItem> {
    const { table } = this.entities;
    const command = new UpdateCommand({ TableName: table.getName(), Key, ReturnValues: 'ALL_NEW', ...change });
    return (await table.getDocumentClient().send(command)).Attributes ?? {};
  }

  private decode(stored: StoredItem): Found {
    const kind = stored[this.entities.table.entityAttributeSavedAs] as string;
    return { kind, item: fromStoredItem(this.entities.named(kind), stored) };
  }
}
