import { randomBytes } from 'node:crypto';
import { CursorCodec, isSameName, LIMITS, type Delivery, type DeliveryQuery, type Page } from '@crowsnest/contracts';
import { DocumentStore, sortKeySchema } from '@crowsnest/dynamo';
import { expiryAfter, IngestEntities, ingestKeys } from '@crowsnest/entities';
import { chunkByLimits, GroupCommit } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { z } from 'zod';
import type { DeliverySummary } from './delivery-summary';

const STORE_EVERY_MS = 1_000;
const MAX_PAGE_BYTES = 200_000;
const KEEP_DAYS = 35;

const cursors = new CursorCodec('deliveries', sortKeySchema);

/** An aid to people, not a record: it is stored a second late, a page at a time, so that no request waits for it. */
@Injectable()
export class DeliveriesService extends BackgroundJob implements OnApplicationShutdown {
  private readonly pages: DocumentStore<Delivery[]>;
  private readonly storing = new GroupCommit<void>(() => this.store());
  private readonly replica = randomBytes(4).toString('hex');
  private readonly outcomes = this.context.metrics.counter(
    'crowsnest_deliveries_total',
    'Webhooks and reports, by what became of them',
    ['via', 'outcome'],
  );
  private unstored: Delivery[] = [];
  private count = 0;
  /** A process that restarts often must trim too. */
  private sinceTrimmed: number = LIMITS.recentDeliveries;

  constructor(
    private readonly context: ServiceContext,
    entities: IngestEntities,
  ) {
    super(context.logger, STORE_EVERY_MS, 'Cannot store recent deliveries yet');
    this.pages = new DocumentStore(context.dynamo, entities.table, z.any(), context.now);
  }

  note(summary: DeliverySummary): void {
    this.outcomes.inc({ via: summary.via, outcome: summary.outcome });
    const now = this.context.now();
    // It sorts by time, and then by metadata.
    const id =
      [now.getTime(), ++this.count].map((number) => number.toString(36).padStart(9, '0')).join('') + this.replica;
    this.unstored.push({ id, receivedAt: now.toISOString(), ...summary });
    if (this.unstored.length >= 2 * LIMITS.recentDeliveries)
      this.unstored = this.unstored.slice(-LIMITS.recentDeliveries);
  }

  run(): Promise<void> {
    return this.storing.add();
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

  private async store(): Promise<void> {
    const fresh = this.unstored.slice(-LIMITS.recentDeliveries);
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
    this.unstored = this.unstored.slice(this.unstored.findLastIndex((delivery) => stored.has(delivery)) + 1);
    this.sinceTrimmed += fresh.length;
    if (this.sinceTrimmed >= LIMITS.recentDeliveries) await this.trim();
  }

  private async trim(): Promise<void> {
    let newer = 0;
    const pages = await this.pages.list(ingestKeys.deliveries, { isDescending: true });
    const surplus = pages.filter(({ value }) => (newer += value.length) - value.length >= LIMITS.recentDeliveries);
    await this.pages.commitEach(surplus.map(({ key }) => this.pages.delete(key)));
    this.sinceTrimmed = 0;
  }
}
