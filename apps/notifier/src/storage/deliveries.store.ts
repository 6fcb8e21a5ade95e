import { LIMITS } from '@crowsnest/contracts';
import { commitWriteGroups, confirmAbsent, DocumentStore, Dynamo, type Write } from '@crowsnest/dynamo';
import {
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  queuedDeliverySchema,
  type QueuedDelivery,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { maxBy, sortBy } from 'es-toolkit';

const DELIVERY_ID = /^msg_[\da-f]{32}$/;
const DELIVERIES_PER_READ = 100;
const DELIVERIES_PER_CHECK = 10;

/** A delivery is in its channel's queue while it is pending, and in the log afterwards. */
@Injectable()
export class DeliveriesStore {
  private readonly documents: DocumentStore<QueuedDelivery>;

  constructor(
    private readonly dynamo: Dynamo,
    clock: Clock,
    private readonly entities: NotifierEntities,
  ) {
    this.documents = new DocumentStore(dynamo, entities.table, queuedDeliverySchema, { now: clock.now });
  }

  /** The writes succeed only if the delivery's place in the queue is still as it was read. */
  buildWrites(channelId: string, { queueVersion = 0, ...delivery }: QueuedDelivery): Write[] {
    const queued = { PK: notifierKeys.queue(channelId), SK: delivery.id };
    const expiresAt = expiryAfter(delivery.queuedAt, LIMITS.channelLogDays);
    if (delivery.status === 'pending')
      return [this.documents.put(queued, delivery, { expiresAt, expectedVersion: queueVersion })];
    return [
      this.documents.put({ PK: notifierKeys.log(channelId), SK: delivery.id }, delivery, { expiresAt }),
      this.documents.delete(queued, queueVersion),
    ];
  }

  /** Skips a delivery that someone has asked to be sent again since it was read. */
  async save(channelId: string, deliveries: readonly QueuedDelivery[]): Promise<void> {
    await commitWriteGroups(
      this.dynamo,
      deliveries.map((delivery) => ({ writes: this.buildWrites(channelId, delivery) })),
      () => undefined,
    );
  }

  /** Deletes deliveries that were never tried. */
  remove(channelId: string, deliveries: readonly QueuedDelivery[]): Promise<void> {
    return this.documents.commitEach(
      deliveries.map(({ id, queueVersion }) =>
        this.documents.delete({ PK: notifierKeys.queue(channelId), SK: id }, queueVersion),
      ),
    );
  }

  /** Puts a delivery in the queue again, as `change` returns it. Returns nothing if there is no such delivery. */
  async requeue(
    channelId: string,
    id: string,
    change: (before: QueuedDelivery) => QueuedDelivery,
  ): Promise<QueuedDelivery | undefined> {
    if (!DELIVERY_ID.test(id)) return undefined;
    return retryOnConflict(async () => {
      const queued = await this.documents.get({ PK: notifierKeys.queue(channelId), SK: id });
      const logKey = { PK: notifierKeys.log(channelId), SK: id };
      const logged = await this.documents.get(logKey);
      const before = queued ?? logged;
      // It may be on its way from the queue to the log.
      if (!before)
        return (await confirmAbsent(this.dynamo, this.entities.table, [logKey])) ? undefined : VERSION_CONFLICT;
      const after = change({ ...before.value, queueVersion: queued?.version });
      const unlog = logged ? [this.documents.delete(logged.key, logged.version)] : [];
      return (await this.documents.commit(...this.buildWrites(channelId, after), ...unlog)) ? after : VERSION_CONFLICT;
    });
  }

  /** Returns the delivery with this id and all later ones, pending or not, oldest first. */
  async listFrom(channelId: string, id: string): Promise<QueuedDelivery[]> {
    if (!DELIVERY_ID.test(id)) return [];
    // The queue is read first, so that a delivery which moves to the log meanwhile is not missed.
    const queued = await this.documents.list(notifierKeys.queue(channelId), { from: id });
    const logged = await this.documents.list(notifierKeys.log(channelId), { from: id });
    return sortBy(
      [...queued, ...logged].map(({ value }) => value),
      ['id'],
    );
  }

  /** Oldest first. */
  async *scanQueue(channelId: string): AsyncGenerator<QueuedDelivery> {
    for await (const { value, version } of this.documents.query(notifierKeys.queue(channelId), {
      pageSize: DELIVERIES_PER_READ,
    }))
      yield Object.assign(value, { queueVersion: version });
  }

  /** Newest first. */
  async listPending(channelId: string, before: string | undefined, limit: number): Promise<QueuedDelivery[]> {
    const stored = await this.documents.list(
      notifierKeys.queue(channelId),
      { after: before, isDescending: true },
      limit,
    );
    return stored.map(({ value }) => value);
  }

  /** Returns the error of a delivery that waits for a retry or, if none does, of the one that was tried last. */
  async findCurrentError(channelId: string): Promise<string | null> {
    const [queued, logged] = await Promise.all([
      this.documents.list(notifierKeys.queue(channelId), {}, DELIVERIES_PER_CHECK),
      this.documents.list(notifierKeys.log(channelId), { isDescending: true }, DELIVERIES_PER_CHECK),
    ]);
    const retried = queued.find(({ value }) => value.failures > 0);
    const lastTried = maxBy(logged, ({ value }) => (value.lastAttemptAt ? Date.parse(value.lastAttemptAt) : 0));
    return (retried ?? lastTried)?.value.error ?? null;
  }

  /** Newest first. In format 1, the log also has a copy of each pending delivery. */
  async *scanLog(channelId: string, before: string | undefined, pageSize: number): AsyncGenerator<QueuedDelivery> {
    for await (const { value } of this.documents.query(notifierKeys.log(channelId), {
      after: before,
      isDescending: true,
      pageSize,
    }))
      yield value;
  }
}
