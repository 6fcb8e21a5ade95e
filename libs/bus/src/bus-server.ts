import type { ServiceName, Topic } from '@crowsnest/contracts';
import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import type { Logger } from 'pino';
import { isObservable, lastValueFrom, throwError, type Observable } from 'rxjs';
import { BatchProcessor, type BatchObserver } from './batch-processor';
import type { BatchResult } from './batch-result';
import type { Bus, Subscription } from './bus';
import { combineHandlers, type RecordsHandler } from './records-handler';

/**
 * The transport strategy that connects Nest's `@EventPattern(topic)` methods to the bus. Such a method receives a batch
 * of `BusRecord`s and returns a `BatchResult`. It must be idempotent, and must throw `UnavailableError` for an outage.
 * A service may have several methods for one topic, and each of them receives every batch.
 */
export class BusServer extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;
  private readonly handlersByTopic = new Map<Topic, RecordsHandler[]>();
  private subscriptions: Subscription[] = [];

  constructor(
    private readonly service: ServiceName,
    private readonly bus: Bus,
    private readonly serviceLogger: Logger,
    private readonly createObserver: (topic: Topic) => BatchObserver,
  ) {
    super();
  }

  /** Nest would chain the methods of one topic, nest their results, and report only the first one's error. */
  override addHandler(topic: Topic, method: MessageHandler): void {
    this.handlersByTopic.set(topic, [...(this.handlersByTopic.get(topic) ?? []), toRecordsHandler(method)]);
  }

  listen(onStarted: () => void): void {
    const { service, bus, serviceLogger } = this;
    this.subscriptions = [...this.handlersByTopic].map(([topic, handlers]) => {
      const observer = this.createObserver(topic);
      const processor = new BatchProcessor(service, combineHandlers(handlers), bus, serviceLogger, observer);
      return bus.subscribe(service, topic, (records, signal) => processor.process(records, signal));
    });
    onStarted();
  }

  async close(): Promise<void> {
    await Promise.all(this.subscriptions.splice(0).map((subscription) => subscription.close()));
  }

  isReady(): boolean {
    return this.subscriptions.every((subscription) => subscription.isReady());
  }

  on(): never {
    throw new Error('The bus has no status events; use isReady()');
  }

  unwrap<T>(): T {
    return this.bus as T;
  }
}

function toRecordsHandler(method: MessageHandler): RecordsHandler {
  return async (records) => {
    const returned: unknown = await method(records);
    // If the method throws, Nest returns an observable that holds the error.
    const result = isObservable(returned) ? await lastValueFrom(returned, { defaultValue: undefined }) : returned;
    return (result as BatchResult | undefined) ?? { rejections: [], applied: 0 };
  };
}

/** Nest's default filter hides an error's type, which is needed to tell an outage from a bad record. */
@Catch()
export class RethrowErrorFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}
