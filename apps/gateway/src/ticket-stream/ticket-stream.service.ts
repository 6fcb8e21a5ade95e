import type { ServerResponse } from 'node:http';
import { parseEvents, type Bus, type BusRecord, type Subscription } from '@crowsnest/bus';
import { MEGABYTE, ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, BUS, LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';

/** Returns false once the listener's token or session is no longer valid. */
type AccessCheck = () => Promise<boolean>;

/** Each heartbeat keeps proxies from dropping the connection, and checks that the listener still has access. */
const HEARTBEAT_MS = 10_000;
const BATCH_DELAY_MS = 150;
/** If more tickets than this have changed, listeners are told to reload their list instead. */
const MAX_TICKETS_PER_BATCH = 100;
/** Subscribing to Kafka takes seconds, so the subscription is kept for a while after the last listener leaves. */
const UNSUBSCRIBE_DELAY_MS = 60_000;

/** Sends each change of a ticket to this replica's listeners. It reads the topic only while it has some. */
@Injectable()
export class TicketStreamService extends BackgroundJob {
  private readonly listeners = new Map<ServerResponse, AccessCheck>();
  private readonly changed = new Map<string | null, BusRecord>();
  private subscription?: Subscription;
  private isCaughtUp = false;
  private isClosing = false;
  private lastListenedAt = 0;
  private batchTimer?: NodeJS.Timeout;

  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(BUS) private readonly bus: Bus,
  ) {
    super(logger, HEARTBEAT_MS, 'Cannot maintain the ticket stream');
  }

  add(response: ServerResponse, hasAccess: AccessCheck): void {
    if (this.isClosing || response.destroyed) return void response.end();
    this.listeners.set(response, hasAccess);
    this.lastListenedAt = performance.now();
    response.once('close', () => this.listeners.delete(response));
    response.write(`retry: 2000\n\n${this.isCaughtUp ? formatEvent('sync', {}) : ''}`);
    this.subscription ??= this.bus.tail(TOPICS.ticketEvents, {
      onRecords: (records) => this.addToBatch(records),
      onCaughtUp: () => {
        this.isCaughtUp = true;
        this.send(formatEvent('sync', {}));
      },
    });
  }

  async run(): Promise<void> {
    if (this.listeners.size > 0) this.lastListenedAt = performance.now();
    else if (performance.now() - this.lastListenedAt > UNSUBSCRIBE_DELAY_MS) await this.unsubscribe();
    this.send(formatEvent('ping', {}));
    for (const [response, hasAccess] of this.listeners)
      if (!(await hasAccess().catch(() => true))) this.disconnect(response);
  }

  override async beforeApplicationShutdown(): Promise<void> {
    this.isClosing = true;
    clearTimeout(this.batchTimer);
    for (const response of this.listeners.keys()) this.disconnect(response);
    await Promise.all([this.stop(), this.unsubscribe()]);
  }

  /** Only each ticket's latest change is read and sent. */
  private addToBatch(records: readonly BusRecord[]): void {
    for (const record of records) if (this.changed.size <= MAX_TICKETS_PER_BATCH) this.changed.set(record.key, record);
    this.batchTimer ??= setTimeout(() => {
      const latest = [...this.changed.values()];
      this.changed.clear();
      this.batchTimer = undefined;
      if (latest.length > MAX_TICKETS_PER_BATCH) return this.send(formatEvent('sync', {}));
      this.send(
        parseEvents(latest, ticketEventSchema)
          .events.map(({ data }) => formatEvent('ticket', data.ticket))
          .join(''),
      );
    }, BATCH_DELAY_MS);
  }

  private send(text: string): void {
    for (const response of this.listeners.keys()) {
      // A listener that cannot keep up is dropped. It reconnects, and is then told to reload.
      if (response.writableLength > MEGABYTE) response.destroy();
      else if (text) response.write(text);
    }
  }

  private disconnect(response: ServerResponse): void {
    this.listeners.delete(response);
    response.end();
  }

  private async unsubscribe(): Promise<void> {
    const { subscription } = this;
    this.subscription = undefined;
    this.isCaughtUp = false;
    await subscription?.close();
  }
}

function formatEvent(event: string, data: object): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}
