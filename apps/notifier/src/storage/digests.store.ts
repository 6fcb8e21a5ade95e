import { LIMITS, type DueDigest } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  queuedDigestSchema,
  toKeyText,
  type QueuedDelivery,
  type QueuedDigest,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { DeliveriesStore } from './deliveries.store';

/** Records which scheduled digests have been queued. */
@Injectable()
export class DigestsStore {
  private readonly documents: DocumentStore<QueuedDigest>;

  constructor(
    dynamo: Dynamo,
    clock: Clock,
    { table }: NotifierEntities,
    private readonly deliveries: DeliveriesStore,
  ) {
    this.documents = new DocumentStore(dynamo, table, queuedDigestSchema, { now: clock.now });
  }

  async findUnqueued(digests: readonly DueDigest[]): Promise<DueDigest[]> {
    const found = await this.documents.getMany(
      digests.map(({ channelId, dueAt }) => notifierKeys.digest(channelId, dueAt)),
    );
    const queued = new Set(found.map(({ key }) => toKeyText(key)));
    return digests.filter(({ channelId, dueAt }) => !queued.has(toKeyText(notifierKeys.digest(channelId, dueAt))));
  }

  /** Returns false, and queues nothing, if the digest for `dueAt` has been queued before. Without one, it always queues. */
  queue(channelId: string, delivery: QueuedDelivery, dueAt: string | undefined): Promise<boolean> {
    const writes = this.deliveries.buildWrites(channelId, delivery);
    if (dueAt === undefined) return this.documents.commit(...writes);
    const options = { expectedVersion: 0, expiresAt: expiryAfter(dueAt, LIMITS.channelLogDays) };
    const record = this.documents.put(notifierKeys.digest(channelId, dueAt), { deliveryId: delivery.id }, options);
    return this.documents.commit(record, ...writes);
  }
}
