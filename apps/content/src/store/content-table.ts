import { paginateScan, QueryCommand, UpdateCommand } from '@aws-sdk/lib-dynamodb';
import { CONTENT_LIMITS } from '@crowsnest/contracts';
import {
  batchGetRaw,
  buildDelete,
  buildPut,
  fromStoredItem,
  type Condition,
  type StoredItem,
  type Write,
} from '@crowsnest/dynamo';
import {
  ContentEntities,
  IdBlocks,
  repoPartition,
  storedPosition,
  toIndexKeys,
  toKeyText,
  type ItemKey,
  type KeyRange,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { randomUUID } from 'node:crypto';
import { Reader, type FoundItem } from './reader';
import type { Read, StagedWrite } from './unit-of-work';

export const IDS_PER_BLOCK = 100_000;

/** Returns the first id of an id's block. */
export function getIdBlock(id: number): number {
  return id - (id % IDS_PER_BLOCK);
}

/** A revision is random, because a count would start again for an item that is deleted and created anew. */
const REVISION_LENGTH = 8;
const MAX_ENTRIES_PER_QUERY = 500;
/** Sorts after every position. */
const LAST = '\x7f';

/** The part of a range to read. Positions are ASCII. */
export interface Slice {
  readonly isDescending: boolean;
  /** The position to continue from. It is exclusive. */
  readonly after?: string;
  readonly lowest?: string;
  /** Set this if the entries are kept for long, because items can be large. */
  readonly isKeysOnly?: boolean;
  /** About how many entries will be needed. */
  readonly wanted: number;
}

export interface Entry {
  readonly position: string;
  readonly key: ItemKey;
  /** Absent if the entry is from an index, which holds only keys and may lag. */
  readonly item?: unknown;
}

/** The only code that talks to the table. */
@Injectable()
export class ContentTable {
  /**
   * Batches the reads of concurrent requests. It caches nothing, so no read returns data from before it was requested.
   */
  private readonly loader = new DataLoader<ItemKey, FoundItem | undefined>((keys) => this.read(keys), {
    cache: false,
    batchScheduleFn: setImmediate,
  });

  constructor(private readonly entities: ContentEntities) {}

  reader(): Reader {
    const reads = new Map<string, Promise<FoundItem | undefined>>();
    return new Reader((key) => {
      const keyText = toKeyText(key);
      const read = reads.get(keyText) ?? this.loader.load(key);
      reads.set(keyText, read);
      return read;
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

  /** Reads a range to its end, in ascending order. */
  async allEntries(range: KeyRange, slice: Pick<Slice, 'lowest' | 'isKeysOnly'> = {}): Promise<Entry[]> {
    const all: Entry[] = [];
    for await (const entries of this.entries(range, { ...slice, isDescending: false, wanted: MAX_ENTRIES_PER_QUERY }))
      all.push(...entries);
    return all;
  }

  /** Returns the first items of a range as `reader` sees them, without those that it shows as removed. */
  async first<Item>(range: KeyRange, max: number, reader: Reader): Promise<Item[]> {
    for await (const entries of this.entries(range, { isDescending: false, wanted: max })) {
      if (entries.length === 0) continue;
      return (await Promise.all(entries.map(({ key }) => reader.at<Item>(key)))).filter((item) => item !== undefined);
    }
    return [];
  }

  /** Yields the scope of every repository. It scans an index, so it is only for background jobs. */
  async *scanRepoScopes(): AsyncGenerator<string> {
    const { table } = this.entities;
    const scan = { TableName: table.getName(), IndexName: 'GSI2' };
    for await (const { Items = [] } of paginateScan({ client: table.getDocumentClient() }, scan)) {
      // The index also holds forks, whose two keys differ.
      for (const { PK, SK } of Items as ItemKey[]) if (PK === SK) yield PK.slice(repoPartition('').length);
    }
  }

  /** An item that was not read is written without a condition. It is either new, or a copy of one that has a condition. */
  toWrite({ kind, key, item, isRemoved, version }: StagedWrite, read: Read | undefined): Write {
    const entity = this.entities.named(kind.name);
    const values = version === undefined ? item : { ...item, version: version + 1 };
    const write = isRemoved ? buildDelete(entity, key, version) : buildPut(entity, values as StoredItem, version);
    // The parser drops attributes that the schema does not name, so these are added after it has run.
    if (write.Put?.Item) {
      Object.assign(write.Put.Item, toIndexKeys(kind.getPlacements(item)));
      if (version === undefined) write.Put.Item.revision = randomUUID().slice(0, REVISION_LENGTH);
    }
    if (version === undefined && read) Object.assign(write.Put ?? write.Delete ?? {}, toUnchangedCondition(read));
    return write;
  }

  /** A retry may skip a block, which does no harm. */
  async takeIdBlock(): Promise<number> {
    const { taken } = await this.update(IdBlocks.getKey({}), {
      UpdateExpression: 'ADD taken :one SET #kind = :kind',
      ExpressionAttributeNames: { '#kind': this.entities.table.entityAttributeSavedAs },
      ExpressionAttributeValues: { ':one': 1, ':kind': IdBlocks.name },
    });
    return CONTENT_LIMITS.idFloor + (taken as number) * IDS_PER_BLOCK;
  }

  /** Makes every write that has already read the item conflict. It changes nothing else. */
  async bumpVersion(key: ItemKey): Promise<void> {
    await this.update(key, {
      UpdateExpression: 'ADD version :one',
      ConditionExpression: 'attribute_exists(version)',
      ExpressionAttributeValues: { ':one': 1 },
    });
  }

  private async read(keys: readonly ItemKey[]): Promise<(FoundItem | undefined)[]> {
    const stored = await batchGetRaw(this.entities.table, keys);
    const found = new Map(stored.map((item) => [toKeyText(item as ItemKey), this.decode(item)]));
    return keys.map((key) => found.get(toKeyText(key)));
  }

  private async update(Key: ItemKey, change: Partial<UpdateCommand['input']>): Promise<StoredItem> {
    const { table } = this.entities;
    const command = new UpdateCommand({ TableName: table.getName(), Key, ReturnValues: 'ALL_NEW', ...change });
    return (await table.getDocumentClient().send(command)).Attributes ?? {};
  }

  private decode(stored: StoredItem): FoundItem {
    const kind = stored[this.entities.table.entityAttributeSavedAs] as string;
    return {
      kind,
      item: fromStoredItem(this.entities.named(kind), stored),
      revision: stored.revision as string | undefined,
    };
  }
}

function toUnchangedCondition({ found }: Read): Condition {
  if (!found) return { ConditionExpression: 'attribute_not_exists(PK)' };
  return found.revision === undefined
    ? { ConditionExpression: 'attribute_exists(PK) AND attribute_not_exists(revision)' }
    : { ConditionExpression: 'revision = :read', ExpressionAttributeValues: { ':read': found.revision } };
}
