import { LIMITS } from '@crowsnest/contracts';
import { commitWriteGroups, DocumentStore, type Write } from '@crowsnest/dynamo';
import { expiryAfter, NotifierEntities, notifierKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Delivery } from '../domain/delivery';

const DELIVERIES_PER_READ = 250;

@Injectable()
export class DeliveriesStore {
  private readonly documents: DocumentStore<Delivery>;

  constructor(
    private readonly context: ServiceContext,
    { table }: NotifierEntities,
  ) {
    this.documents = new DocumentStore(context.dynamo, table, z.any(), context.now);
  }

  writesOf(channelId: string, delivery: Delivery): Write[] {
    const logged = { PK: notifierKeys.log(channelId), SK: delivery.id };
    const queued = { PK: notifierKeys.queue(channelId), SK: delivery.id };
    const options = { expiresAt: expiryAfter(delivery.queuedAt, LIMITS.channelLogDays) };
    return [
      this.documents.put(logged, delivery, options),
      delivery.status === 'pending' ? this.documents.put(queued, delivery, options) : this.documents.delete(queued),
    ];
  }

  async save(channelId: string, deliveries: readonly Delivery[]): Promise<void> {
    await commitWriteGroups(
      this.context.dynamo,
      deliveries.map((delivery) => ({ writes: this.writesOf(channelId, delivery) })),
      () => undefined,
    );
  }

  async get(channelId: string, id: string): Promise<Delivery | undefined> {
    return /^msg_[\da-f]{32}$/.test(id)
      ? (await this.documents.get({ PK: notifierKeys.log(channelId), SK: id }))?.value
      : undefined;
  }

  /** Oldest first. */
  async *queued(channelId: string): AsyncGenerator<Delivery> {
    for await (const { value } of this.documents.query(notifierKeys.queue(channelId), {
      pageSize: DELIVERIES_PER_READ,
    }))
      yield value;
  }

  /** Newest first. */
  async *logged(channelId: string, before: string | undefined, pageSize: number): AsyncGenerator<Delivery> {
    for await (const { value } of this.documents.query(notifierKeys.log(channelId), {
      after: before,
      isDescending: true,
      pageSize,
    }))
      yield value;
  }
}
