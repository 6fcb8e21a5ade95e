import type { ServerResponse } from 'node:http';
import { parseEvents, type BusRecord, type Subscription } from '@crowsnest/bus';
import { MEGABYTE, ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** Whether the listener's token or session still holds. */
type Check = () => Promise<boolean>;

/** Proxies drop a silent connection, and a session that has ended must stop hearing. */
const HEARTBEAT_MS = 10_000;
const BATCH_DELAY_MS = 150;
/** With more, reading the list again is cheaper. */
const MAX_TICKETS_PER_BATCH = 100;
/** Joining Kafka takes seconds, so a page that reloads should not have to. */
const UNSUBSCRIBE_DELAY_MS = 60_000;

/** Sends each change of a ticket to this replica's listeners. It reads the topic only while it has some. */
@Injectable()
export class TicketStreamService extends BackgroundJob {
  private readonly listeners = new Map<ServerResponse, Check>();
  private readonly changed = new Map<string | null, BusRecord>();
  private subscription?: Subscription;
  private isCurrent = false;
  private isClosing = false;
  private wantedAt = 0;
  private gathering?: NodeJS.Timeout;

  constructor(private readonly context: ServiceContext) {
    super(context.logger, HEARTBEAT_MS, "Cannot tend the tickets' stream");
  }

  add(response: ServerResponse, mayStay: Check): void {
    if (this.isClosing || response.destroyed) return void response.end();
    this.listeners.set(response, mayStay);
    this.wantedAt = performance.now();
    response.once('close', () => this.listeners.delete(response));
    response.write(`retry: 2000\n\n${this.isCurrent ? frame('sync', {}) : ''}`);
    this.subscription ??= this.context.bus.tail(TOPICS.ticketEvents, {
      onRecords: (records) => this.gather(records),
      onCaughtUp: () => {
        this.isCurrent = true;
        this.send(frame('sync', {}));
      },
    });
  }

  async run(): Promise<void> {
    if (this.listeners.size > 0) this.wantedAt = performance.now();
    else if (performance.now() - this.wantedAt > UNSUBSCRIBE_DELAY_MS) await this.unsubscribe();
    this.send(frame('ping', {}));
    for (const [response, mayStay] of this.listeners) if (!(await mayStay().catch(() => true))) this.dismiss(response);
  }

  override async beforeApplicationShutdown(): Promise<void> {
    this.isClosing = true;
    clearTimeout(this.gathering);
    for (const response of this.listeners.keys()) this.dismiss(response);
    await Promise.all([this.stop(), this.unsubscribe()]);
  }

  /** Only each ticket's latest change is read and sent. */
  private gather(records: readonly BusRecord[]): void {
    for (const record of records) if (this.changed.size <= MAX_TICKETS_PER_BATCH) this.changed.set(record.key, record);
    this.gathering ??= setTimeout(() => {
      const latest = [...this.changed.values()];
      this.changed.clear();
      this.gathering = undefined;
      if (latest.length > MAX_TICKETS_PER_BATCH) return this.send(frame('sync', {}));
      this.send(
        parseEvents(latest, ticketEventSchema)
          .events.map(({ data }) => frame('ticket', data.ticket))
          .join(''),
      );
    }, BATCH_DELAY_MS);
  }

  private send(text: string): void {
    for (const response of this.listeners.keys()) {
      // One that cannot keep up reconnects, and is then told to read afresh.
      if (response.writableLength > MEGABYTE) response.destroy();
      else if (text) response.write(text);
    }
  }

  private dismiss(response: ServerResponse): void {
    this.listeners.delete(response);
    response.end();
  }

  private async unsubscribe(): Promise<void> {
    const { subscription } = this;
    this.subscription = undefined;
    this.isCurrent = false;
    await subscription?.close();
  }
}

function frame(event: string, data: object): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}
