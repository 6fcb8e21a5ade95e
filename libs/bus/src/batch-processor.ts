import { TOPICS, type ServiceName } from '@crowsnest/contracts';
import { backoffMs, errorMessage, sleep, UnavailableError } from '@crowsnest/utils';
import type { Logger } from 'pino';
import { mergeBatchResults, type BatchResult } from './batch-result';
import type { Bus, BusRecord } from './bus';
import { deadLetterEvent, type Rejection } from './dead-letters';
import { eventMessage } from './event-message';
import type { RecordsHandler } from './records-handler';
import { isAddressedTo } from './republishing';

export type BatchObserver = (records: readonly BusRecord[], result: BatchResult, startedAt: number) => void;

const MAX_ATTEMPTS = 3;

/** Processes batches until each record is either handled or dead-lettered, unless the consumer is stopped first. */
export class BatchProcessor {
  constructor(
    private readonly consumer: ServiceName,
    private readonly handler: RecordsHandler,
    private readonly bus: Bus,
    private readonly logger: Logger,
    private readonly observer: BatchObserver,
  ) {}

  async process(records: BusRecord[], signal: AbortSignal): Promise<void> {
    const startedAt = Date.now();
    const addressed = records.filter((record) => isAddressedTo(this.consumer, record));
    if (addressed.length === 0) return;
    const result = await this.handleOrIsolate(addressed, signal);
    await this.deadLetter(result.rejections, signal);
    this.observer(addressed, result, startedAt);
  }

  /** An error does not say which record caused it, so a batch that fails is split in half until one record is left. */
  private async handleOrIsolate(records: BusRecord[], signal: AbortSignal, attempt = 1): Promise<BatchResult> {
    try {
      return await this.retryDuringOutage(() => this.handler(records), signal);
    } catch (error) {
      signal.throwIfAborted();
      const [record] = records;
      if (!record || records.length > 1) {
        const half = Math.ceil(records.length / 2);
        const first = await this.handleOrIsolate(records.slice(0, half), signal);
        return mergeBatchResults([first, await this.handleOrIsolate(records.slice(half), signal)]);
      }
      if (attempt < MAX_ATTEMPTS) {
        await sleep(backoffMs(attempt), signal);
        return this.handleOrIsolate(records, signal, attempt + 1);
      }
      this.logger.error({ err: error, topic: record.topic, offset: record.offset }, 'A handler failed on a record');
      return { rejections: [{ record, reason: `The handler failed: ${errorMessage(error)}` }], applied: 0 };
    }
  }

  private async deadLetter(rejections: readonly Rejection[], signal: AbortSignal): Promise<void> {
    const [first] = rejections;
    if (!first) return;
    const { topic, offset } = first.record;
    this.logger.warn({ topic, offset, count: rejections.length, reason: first.reason }, 'Rejected records');
    // Publishing a rejected dead letter to the same topic would loop for ever.
    if (topic === TOPICS.deadLetters) return;

    const now = new Date();
    const messages = rejections.map((rejection) => eventMessage(deadLetterEvent(this.consumer, rejection, now)));
    await this.retryDuringOutage(() => this.bus.publish(TOPICS.deadLetters, messages), signal);
  }

  /** With a signal, `p-retry` throws even after a successful attempt, so a shutdown would not commit the last batch. */
  private async retryDuringOutage<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        this.logger.warn({ cause: error.message, attempt }, 'Cannot handle a batch yet');
        await sleep(backoffMs(attempt), signal);
        signal.throwIfAborted();
      }
    }
  }
}
