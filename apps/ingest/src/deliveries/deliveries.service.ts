import { CursorCodec, isSameName, LIMITS, type Delivery, type DeliveryQuery, type Page } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, sortKeySchema } from '@crowsnest/dynamo';
import { deliveryPageSchema, expiryAfter, IngestEntities, ingestKeys } from '@crowsnest/entities';
import { BackgroundJob, Clock, LOGGER, Metrics } from '@crowsnest/platform';
import { chunkByLimits, GroupCommit } from '@crowsnest/utils';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { DeliverySummary } from './delivery-summary';

const FLUSH_INTERVAL_MS = 1_000;
const MAX_PAGE_BYTES = 200_000;
const KEEP_DAYS = 35;

const cursors = new CursorCodec('deliveries', sortKeySchema);

/**
 * The list of recent deliveries is a debugging aid, and is not durable. It is stored a second late, a page at a time,
 * so that no request waits for it.
 */
@Injectable()
export class DeliveriesService extends BackgroundJob implements OnApplicationShutdown {
  private readonly pages: DocumentStore<Delivery[]>;
  private readonly sharedFlush = new GroupCommit<void>(() => this.flush());
  private readonly replica = randomBytes(4).toString('hex');
  private readonly outcomes: ReturnType<Metrics['counter']>;
  private pending: Delivery[] = [];
  private count = 0;
  /** Starts at the limit, so that a process that restarts often still trims the list. */
  private storedSinceTrim: number = LIMITS.recentDeliveries;

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    dynamo: Dynamo,
    metrics: Metrics,
    entities: IngestEntities,
  ) {
    super(logger, FLUSH_INTERVAL_MS, 'Cannot store recent deliveries yet');
    this.pages = new DocumentStore(dynamo, entities.table, deliveryPageSchema, { now: clock.now });
    this.outcomes = metrics.counter('crowsnest_deliveries_total', 'Webhooks and reports, by outcome', [
      'via',
      'outcome',
    ]);
  }

  record(summary: DeliverySummary): void {
    this.outcomes.inc({ via: summary.via, outcome: summary.outcome });
    const now = this.clock.now();
    // Ids sort by time, and then by order of arrival.
    const id =
      [now.getTime(), ++this.count].map((number) => number.toString(36).padStart(9, '0')).join('') + this.replica;
    this.pending.push({ id, receivedAt: now.toISOString(), ...summary });
    if (this.pending.length >= 2 * LIMITS.recentDeliveries) this.pending = this.pending.slice(-LIMITS.recentDeliveries);
  }

  run(): Promise<void> {
    return this.sharedFlush.add();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.run().catch(() => undefined);
  }

  async list({ repo, outcome, limit, cursor }: DeliveryQuery): Promise<Page<Delivery>> {
    const before = cursors.decode(cursor);
    await this.run();
    const all: Delivery[] = [];
    for await (const { value } of this.pages.query(ingestKeys.deliveries, { isDescending: true })) {
      if (all.push(...value) >= LIMITS.recentDeliveries) break;
    }
    const found = all
      .sort((a, b) => (a.id < b.id ? 1 : -1))
      .slice(0, LIMITS.recentDeliveries)
      .filter(({ id }) => !before || id < before)
      .filter((delivery) => delivery.outcome === (outcome ?? delivery.outcome))
      .filter(({ repos }) => !repo || repos.some((name) => isSameName(name, repo)));
    return cursors.page(found, limit, ({ id }) => id);
  }

  private async flush(): Promise<void> {
    const fresh = this.pending.slice(-LIMITS.recentDeliveries);
    if (fresh.length === 0) return;
    const writes = chunkByLimits(fresh, {
      max: MAX_PAGE_BYTES,
      sizeOf: (delivery) => Buffer.byteLength(JSON.stringify(delivery)),
    }).map((page) => {
      const { id, receivedAt } = page.at(-1) ?? page[0];
      return this.pages.put(ingestKeys.deliveryPage(id), page, { expiresAt: expiryAfter(receivedAt, KEEP_DAYS) });
    });
    await this.pages.commit(...writes);
    const stored = new Set(fresh);
    this.pending = this.pending.slice(this.pending.findLastIndex((delivery) => stored.has(delivery)) + 1);
    this.storedSinceTrim += fresh.length;
    if (this.storedSinceTrim >= LIMITS.recentDeliveries) await this.trim();
  }

  private async trim(): Promise<void> {
    let newer = 0;
    const pages = await this.pages.list(ingestKeys.deliveries, { isDescending: true });
    const surplus = pages.filter(({ value }) => (newer += value.length) - value.length >= LIMITS.recentDeliveries);
    await this.pages.commitEach(surplus.map(({ key }) => this.pages.delete(key)));
    this.storedSinceTrim = 0;
  }
}
