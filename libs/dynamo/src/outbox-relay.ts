import { serializedEventMessage, type Bus } from '@crowsnest/bus';
import type { Topic } from '@crowsnest/contracts';
import type { OutboxItem } from '@crowsnest/entities';
import { backoffMs, groupBy, errorMessage, sleep } from '@crowsnest/utils';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Logger } from 'pino';
import type { OutboxStore } from './outbox-store';

const SWEEP_EVERY_MS = 15_000;
/** Younger items are left to the replica that committed them. */
const ABANDONED_AFTER_MS = 5_000;
/** Past this, items wait in the table alone, and a sweep finds them. */
const MAX_IN_HAND = 20_000;
const CONCURRENT_LOOK_UPS = 16;

/** Publishes outbox items, each subject's in order, and deletes them once the bus has them. */
export class OutboxRelay {
  /** When the oldest item that is known to wait was committed, in epoch milliseconds. */
  oldestAt = Infinity;

  private inHand: OutboxItem[] = [];
  /** For each subject, a number up to which everything is known to be published. It saves a look-up. */
  private readonly published = new LRUCache<string, number>({ max: 100_000 });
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

  take(items: readonly OutboxItem[]): void {
    if (this.inHand.length < MAX_IN_HAND) this.inHand.push(...items);
    else this.mustSweepAll = true;
    if (items.length > 0) this.wake?.();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake?.();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted || (this.inHand.length > 0 && failures === 0);) {
      try {
        await this.relay(this.inHand.splice(0));
        if (this.mustSweepAll || performance.now() - this.sweptAt >= SWEEP_EVERY_MS) await this.sweep(signal);
        failures = 0;
        this.oldestAt = Infinity;
        if (this.inHand.length === 0 && !signal.aborted) await this.rest();
      } catch (error) {
        this.logger.warn({ cause: errorMessage(error) }, 'Cannot publish the outbox yet');
        this.mustSweepAll = true;
        await sleep(backoffMs(++failures, 200), signal);
      }
    }
  }

  private rest(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.wake = undefined;
        resolve();
      };
      const timer = setTimeout(wake, this.sweptAt + SWEEP_EVERY_MS - performance.now() + 1);
      this.wake = wake;
    });
  }

  private async sweep(signal: AbortSignal): Promise<void> {
    const before = this.mustSweepAll ? Infinity : Date.now() - ABANDONED_AFTER_MS;
    this.mustSweepAll = false;
    for await (const page of this.store.everything()) {
      if (signal.aborted) return;
      await this.relay(page.filter(({ committedAt }) => Date.parse(committedAt) < before));
    }
    this.sweptAt = performance.now();
  }

  private async relay(items: readonly OutboxItem[]): Promise<void> {
    for (const { committedAt } of items) this.oldestAt = Math.min(this.oldestAt, Date.parse(committedAt));
    const bySubject = [...groupBy(items, ({ subject }) => subject).values()];
    const complete = await pMap(bySubject, (ofSubject) => this.withForerunners(ofSubject), {
      concurrency: CONCURRENT_LOOK_UPS,
    });
    const due = complete.flat();

    const fresh = due.filter(({ subject, last }) => last > (this.published.get(subject) ?? 0));
    for (const [topic, ofTopic] of groupBy(fresh, ({ topic }) => topic as Topic)) {
      const messages = ofTopic.flatMap(({ subject, events }) =>
        events.split('\n').map((json) => serializedEventMessage(subject, json)),
      );
      await this.bus.publish(topic, messages);
    }
    for (const { subject, last } of fresh) this.published.set(subject, last);
    await this.store.remove(due);
  }

  /** Consumers skip numbers below one that they have seen, so what another replica left unsent must go first. */
  private async withForerunners(items: [OutboxItem, ...OutboxItem[]]): Promise<OutboxItem[]> {
    const [{ subject }] = items;
    items.sort((a, b) => a.first - b.first);

    let next = (this.published.get(subject) ?? 0) + 1;
    const followsOn = items.every(({ first, last }) => {
      const fits = first <= next;
      next = Math.max(next, last + 1);
      return fits;
    });
    if (followsOn) return items;

    const stored: OutboxItem[] = [];
    for await (const page of this.store.ofSubject(subject, items.at(-1)?.first ?? 0)) stored.push(...page);
    return stored;
  }
}
