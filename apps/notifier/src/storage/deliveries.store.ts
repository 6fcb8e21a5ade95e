import { LIMITS } from '@crowsnest/contracts';
import { commitWriteGroups, DocumentStore, Dynamo, type Write } from '@crowsnest/dynamo';
import {
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  queuedDeliverySchema,
  type QueuedDelivery,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

const DELIVERIES_PER_READ = 250;

@Injectable()
export class DeliveriesStore {
  private readonly documents: DocumentStore<QueuedDelivery>;

  constructor(
    private readonly dynamo: Dynamo,
    clock: Clock,
    { table }: NotifierEntities,
  ) {
    this.documents = new DocumentStore(dynamo, table, queuedDeliverySchema, clock.now);
  }

  buildWrites(channelId: string, delivery: QueuedDelivery): Write[] {
    const logged = { PK: notifierKeys.log(channelId), SK: delivery.id };
    const queued = { PK: notifierKeys.queue(channelId), SK: delivery.id };
    const options = { expiresAt: expiryAfter(delivery.queuedAt, LIMITS.channelLogDays) };
    return [
      this.documents.put(logged, delivery, options),
      delivery.status === 'pending' ? this.documents.put(queued, delivery, options) : this.documents.delete(queued),
    ];
  }

  async save(channelId: string, deliveries: readonly QueuedDelivery[]): Promise<void> {
    await commitWriteGroups(
      this.dynamo,
      deliveries.map((delivery) => ({ writes: this.buildWrites(channelId, delivery) })),
      () => undefined,
    );
  }

  /** Deletes deliveries that were never tried, from the log too. */
  async remove(channelId: string, deliveries: readonly QueuedDelivery[]): Promise<void> {
    const partitions = [notifierKeys.queue(channelId), notifierKeys.log(channelId)];
    const groups = deliveries.map(({ id }) => ({
      writes: partitions.map((PK) => this.documents.delete({ PK, SK: id })),
    }));
    await commitWriteGroups(this.dynamo, groups, () => undefined);
  }

  async get(channelId: string, id: string): Promise<QueuedDelivery | undefined> {
    return /^msg_[\da-f]{32}$/.test(id)
      ? (await this.documents.get({ PK: notifierKeys.log(channelId), SK: id }))?.value
      : undefined;
  }

  /** Oldest first. */
  async *scanQueue(channelId: string): AsyncGenerator<QueuedDelivery> {
    for await (const { value } of this.documents.query(notifierKeys.queue(channelId), {
      pageSize: DELIVERIES_PER_READ,
    }))
      yield value;
  }

  /** Newest first. */
  async *scanLog(channelId: string, before: string | undefined, pageSize: number): AsyncGenerator<QueuedDelivery> {
    for await (const { value } of this.documents.query(notifierKeys.log(channelId), {
      after: before,
      isDescending: true,
      pageSize,
    }))
      yield value;
  }
}
