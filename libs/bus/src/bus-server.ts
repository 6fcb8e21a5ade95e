import type { ServiceName, Topic } from '@crowsnest/contracts';
import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import type { Logger } from 'pino';
import { isObservable, lastValueFrom, throwError, type Observable } from 'rxjs';
import { BatchProcessor, type BatchObserver, type RecordsHandler } from './batch-processor';
import type { Bus, Subscription } from './bus';
import type { BatchResult } from './batch-result';

/**
 * The transport strategy. An `@EventPattern(topic)` method gets a batch of `BusRecord`s, and returns their
 * `Outcomes`. It must be idempotent, and throw `UnavailableError` for an outage.
 */
export class BusServer extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;
  private subscriptions: Subscription[] = [];

  constructor(
    private readonly service: ServiceName,
    private readonly bus: Bus,
    private readonly log: Logger,
    private readonly watcherOf: (topic: Topic) => BatchObserver,
  ) {
    super();
  }

  listen(started: () => void): void {
    this.subscriptions = [...this.messageHandlers].map(([topic, method]) => {
      const delivery = new BatchProcessor(
        this.service,
        recordsHandler(method),
        this.bus,
        this.log,
        this.watcherOf(topic as Topic),
      );
      return this.bus.subscribe(this.service, topic as Topic, (records, signal) => delivery.process(records, signal));
    });
    started();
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

function recordsHandler(method: MessageHandler): RecordsHandler {
  return async (records) => {
    const result: unknown = await method(records);
    // A method that threw resolves to a stream that holds the error.
    const outcome = isObservable(result) ? await lastValueFrom(result, { defaultValue: undefined }) : result;
    return outcome as BatchResult;
  };
}

/** Nest's own filter hides an error's type, which tells an outage from a bad record. */
@Catch()
export class RethrowErrorFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}
