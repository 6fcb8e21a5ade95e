import { LIMITS } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument } from '@crowsnest/dynamo';
import {
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  storedTrackerItemSchema,
  type ItemKey,
  type StoredTrackerItem,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** A tracker has at most one item for a subject, because the two make its key. */
export type ItemAddress = Pick<StoredTrackerItem, 'subject' | 'trackerId'>;

type Stored = StoredDocument<StoredTrackerItem>;

/** Each item is stored under its ticket or cause. While it is followed, its tracker has a copy of it. */
@Injectable()
export class TrackerItemsStore {
  private readonly documents: DocumentStore<StoredTrackerItem>;

  constructor(
    dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: NotifierEntities,
  ) {
    this.documents = new DocumentStore(dynamo, table, storedTrackerItemSchema, { includeExpired: true });
  }

  get(address: ItemAddress): Promise<Stored | undefined> {
    return this.documents.get(getKey(address));
  }

  async getMany(addresses: readonly ItemAddress[]): Promise<StoredTrackerItem[]> {
    return (await this.documents.getMany(addresses.map(getKey))).map(({ value }) => value);
  }

  async listForSubject(subjectId: string): Promise<StoredTrackerItem[]> {
    return (await this.documents.list(notifierKeys.trackerItems(subjectId))).map(({ value }) => value);
  }

  async listActive(trackerId: string): Promise<StoredTrackerItem[]> {
    return (await this.documents.list(notifierKeys.activeTrackerItems(trackerId))).map(({ value }) => value);
  }

  /** Returns false if the item is no longer as it was read. */
  save(before: Stored | undefined, item: StoredTrackerItem, isActive = !item.isUnlinked): Promise<boolean> {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), LIMITS.historyDays);
    const copyKey = getCopyKey(item);
    return this.documents.commit(
      this.documents.put(getKey(item), item, { expectedVersion: before?.version ?? 0, expiresAt }),
      isActive ? this.documents.put(copyKey, item, { expiresAt }) : this.documents.delete(copyKey),
    );
  }

  delete(stored: Stored): Promise<boolean> {
    return this.documents.commit(
      this.documents.replace(stored.key, stored, undefined),
      this.documents.delete(getCopyKey(stored.value)),
    );
  }

  /** `decide` is called again after a version conflict. If it returns nothing, nothing is written. */
  change<Result extends StoredTrackerItem | undefined>(
    address: ItemAddress,
    decide: (item: StoredTrackerItem | undefined) => Result,
  ): Promise<Result> {
    return retryOnConflict(async () => {
      const stored = await this.get(address);
      const item = decide(stored?.value);
      return !item || (await this.save(stored, item)) ? item : VERSION_CONFLICT;
    });
  }
}

function getKey({ subject, trackerId }: ItemAddress): ItemKey {
  return { PK: notifierKeys.trackerItems(subject.id), SK: `${subject.episode ?? 0}#${trackerId}` };
}

function getCopyKey({ subject, trackerId }: ItemAddress): ItemKey {
  return { PK: notifierKeys.activeTrackerItems(trackerId), SK: `${subject.id}#${subject.episode ?? 0}` };
}
