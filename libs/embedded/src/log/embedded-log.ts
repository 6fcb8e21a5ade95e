import { EventEmitter } from 'node:events';
import type { Backlog, BatchHandler, Bus, BusMessage, OffsetRange, Subscription, TailListener } from '@crowsnest/bus';
import { TOPICS, type Topic } from '@crowsnest/contracts';
import { errorMessage, GroupCommit, PeriodicTask, UnavailableError } from '@crowsnest/utils';
import type { Logger } from 'pino';
import { LogStore, type Append } from './log-store';
import { LogSubscription } from './log-subscription';
import { tailLog } from './log-tail';

const TRIM_INTERVAL_MS = 60_000;
/** The number of consumed records that are kept for groups that join later. */
const RETAINED_RECORDS = 10_000;

/** The bus for one process: an append-only log in LevelDB, synced before a publish resolves. */
export class EmbeddedLog implements Bus {
  private readonly appends = new GroupCommit<Append>((appends) => this.append(appends));
  private readonly appended = new EventEmitter().setMaxListeners(0);
  private readonly readers = new Map<string, Promise<unknown>>();
  private readonly trimTask: PeriodicTask;

  private constructor(
    private readonly store: LogStore,
    private readonly logger: Logger,
  ) {
    this.trimTask = new PeriodicTask(
      TRIM_INTERVAL_MS,
      () => this.trim(),
      (cause) => logger.warn({ cause }, 'Cannot trim the log'),
    );
  }

  static async open(path: string, logger: Logger): Promise<EmbeddedLog> {
    return new EmbeddedLog(await LogStore.open(path), logger);
  }

  async publish(topic: Topic, messages: readonly BusMessage[]): Promise<void> {
    if (messages.length > 0) await this.appends.add({ topic, messages });
  }

  subscribe(group: string, topic: Topic, handler: BatchHandler): Subscription {
    const { store, appended, logger } = this;
    const reader = `${topic}/${group}`;
    const previousReaders = this.readers.get(reader) ?? Promise.resolve();
    const subscription = new LogSubscription({ store, group, topic, handler, appended, previousReaders, logger });
    this.readers.set(reader, Promise.all([previousReaders, subscription.finished]));
    return subscription;
  }

  tail(topic: Topic, listener: TailListener): Subscription {
    return tailLog(this.store, this.appended, topic, listener);
  }

  getBacklog(group: string, topic: Topic): Promise<OffsetRange[]> {
    return this.store.backlog().getBacklog(group, topic);
  }

  readRanges(...call: Parameters<Backlog['readRanges']>): Promise<void> {
    return this.store.backlog().readRanges(...call);
  }

  /** The backlog as it is at this moment, whatever is written later. */
  snapshot(): Backlog & { close(): Promise<void> } {
    const snapshot = this.store.level.snapshot();
    return { ...this.store.backlog(snapshot), close: () => snapshot.close() };
  }

  /** Must not be open in another process. */
  hasActiveMembers(): Promise<boolean> {
    return Promise.resolve(false);
  }

  isReady(): Promise<boolean> {
    return this.store.level.recover().then(
      () => true,
      () => false,
    );
  }

  async trim(retained = RETAINED_RECORDS): Promise<void> {
    for (const topic of Object.values(TOPICS)) await this.store.trim(topic, retained);
  }

  async close(): Promise<void> {
    await Promise.all([this.trimTask.stop(), this.appends.idle()]);
    await this.store.close();
  }

  private async append(appends: Append[]): Promise<void> {
    try {
      await this.store.append(appends, Date.now());
    } catch (error) {
      throw new UnavailableError(`The event log cannot be written: ${errorMessage(error)}`);
    }
    for (const topic of new Set(appends.map((append) => append.topic))) this.appended.emit(topic);
  }
}
