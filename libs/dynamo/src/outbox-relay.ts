import { serializedEventMessage, type Bus, type BusMessage, type EventHeaders } from '@crowsnest/bus';
import type { Topic } from '@crowsnest/contracts';
import type { OutboxItem } from '@crowsnest/entities';
import {
  atMostEntries,
  backoffMs,
  errorMessage,
  groupBy,
  retryOnConflict,
  sleep,
  VERSION_CONFLICT,
} from '@crowsnest/utils';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Logger } from 'pino';
import type { OutboxStore } from './outbox-store';

/** An outbox item that this process has committed, with the headers of each of its events. */
export interface PendingItem {
  readonly item: OutboxItem;
  readonly headers: readonly EventHeaders[];
}

const SWEEP_INTERVAL_MS = 15_000;
/** A sweep leaves newer items than this to the replica that committed them. */
const ABANDONED_AFTER_MS = 5_000;
/** Items beyond this limit are not kept in memory. A sweep reads them from the table. */
const MAX_QUEUED = 20_000;
const CONCURRENT_LOOKUPS = 16;

/** Publishes outbox items, in order for each subject, and deletes them once the bus has them. */
export class OutboxRelay {
  /** When the oldest item that is known to be unpublished was committed, in epoch milliseconds. */
  oldestAt = Infinity;

  private queue: OutboxItem[] = [];
  /** For each subject, the sequence number up to which all events are known to be published. This saves a query. */
  private readonly published = new LRUCache<string, number>(atMostEntries(100_000));
  /** Saves parsing the events of the items that this process has committed. */
  private readonly knownHeaders = new WeakMap<OutboxItem, readonly EventHeaders[]>();
  private mustSweepAll = true;
  private sweptAt = 0;
  private wake: (() => void) | undefined;
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;

  constructor(
    private readonly store: OutboxStore,
    private readonly bus: Bus,
    private readonly logger: Logger,
  ) {}

  start(): void {
    this.running ??= this.run();
  }

  enqueue(pending: readonly PendingItem[]): void {
    for (const { item, headers } of pending) this.knownHeaders.set(item, headers);
    if (this.queue.length < MAX_QUEUED) this.queue.push(...pending.map(({ item }) => item));
    else this.mustSweepAll = true;
    if (pending.length > 0) this.wake?.();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake?.();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted || (this.queue.length > 0 && failures === 0);) {
      try {
        await this.relay(this.queue.splice(0));
        if (this.mustSweepAll || performance.now() - this.sweptAt >= SWEEP_INTERVAL_MS) await this.sweep(signal);
        failures = 0;
        this.oldestAt = Infinity;
        if (this.queue.length === 0 && !signal.aborted) await this.waitForWork();
      } catch (error) {
        this.logger.warn({ cause: errorMessage(error) }, 'Cannot publish the outbox yet');
        this.mustSweepAll = true;
        await sleep(backoffMs(++failures, 200), signal);
      }
    }
  }

  private waitForWork(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.wake = undefined;
        resolve();
      };
      const timer = setTimeout(wake, this.sweptAt + SWEEP_INTERVAL_MS - performance.now() + 1);
      this.wake = wake;
    });
  }

  private async sweep(signal: AbortSignal): Promise<void> {
    const before = this.mustSweepAll ? Infinity : Date.now() - ABANDONED_AFTER_MS;
    this.mustSweepAll = false;
    for await (const page of this.store.queryAll()) {
      if (signal.aborted) return;
      await this.relay(page.filter(({ committedAt }) => Date.parse(committedAt) < before));
    }
    this.sweptAt = performance.now();
  }

  private async relay(items: readonly OutboxItem[]): Promise<void> {
    for (const { committedAt } of items) this.oldestAt = Math.min(this.oldestAt, Date.parse(committedAt));
    const bySubject = [...groupBy(items, ({ subject }) => subject).values()];
    for (const subjectItems of bySubject) subjectItems.sort((a, b) => a.first - b.first);
    // Until the first sweep has ended, the table can hold items of format 1, whose keys cannot be predicted.
    const isComplete = this.sweptAt > 0 && (await this.isNothingMissing(bySubject));
    const due = isComplete ? bySubject.flat() : await this.addMissingItems(bySubject);

    const unpublished = due.filter(({ subject, last }) => last > (this.published.get(subject) ?? 0));
    for (const [topic, topicItems] of groupBy(unpublished, ({ topic }) => topic as Topic)) {
      const messages = topicItems.flatMap((item) => this.toMessages(item));
      await this.bus.publish(topic, messages);
    }
    for (const { subject, last } of unpublished) this.published.set(subject, last);
    await this.store.remove(due);
  }

  /** An earlier item that is not stored has been published, unless its transaction is only half visible. */
  private async isNothingMissing(bySubject: readonly OutboxItem[][]): Promise<boolean> {
    const afterGaps = bySubject.flatMap((subjectItems) => this.findItemsAfterGaps(subjectItems));
    return afterGaps.length === 0 || this.store.confirmNoneBefore(afterGaps);
  }

  private addMissingItems(bySubject: readonly [OutboxItem, ...OutboxItem[]][]): Promise<OutboxItem[]> {
    return retryOnConflict(async () => {
      const complete = await pMap(bySubject, (subjectItems) => this.withEarlierItems(subjectItems), {
        concurrency: CONCURRENT_LOOKUPS,
      });
      return (await this.isNothingMissing(complete)) ? complete.flat() : VERSION_CONFLICT;
    });
  }

  private toMessages(item: OutboxItem): BusMessage[] {
    const known = this.knownHeaders.get(item);
    return item.events.split('\n').map((json, index) => serializedEventMessage(item.subject, json, known?.[index]));
  }

  /**
   * Adds the earlier items that another replica left unpublished. They must be published first, because consumers skip
   * sequence numbers below the highest that they have seen.
   */
  private async withEarlierItems(items: [OutboxItem, ...OutboxItem[]]): Promise<OutboxItem[]> {
    const [{ subject }] = items;
    if (this.findItemsAfterGaps(items).length === 0) return items;

    const stored: OutboxItem[] = [];
    for await (const page of this.store.queryBySubject(subject, items.at(-1)?.last ?? 0)) stored.push(...page);
    return stored;
  }

  /** Takes one subject's items in order. Returns those whose previous event is neither among them nor known to be published. */
  private findItemsAfterGaps(items: readonly OutboxItem[]): OutboxItem[] {
    let reached = 0;
    return items.filter(({ subject, first, last }) => {
      const isAfterGap = first > Math.max(reached, this.published.get(subject) ?? 0) + 1;
      reached = Math.max(reached, last);
      return isAfterGap;
    });
  }
}
