import { mergeBatchResults, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { ApiError, parseTraceparent, type Caller, type Receipt } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { chunkByLimits } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { hash, randomUUID } from 'node:crypto';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import { DeliveriesService } from '../deliveries/deliveries.service';
import { summarizeDelivery } from '../deliveries/delivery-summary';
import { toJobReport } from '../domain/job-report';
import { buildMetadata, enforceRepoPatterns, toReport, type Report } from '../domain/report';
import { ReportsService } from '../reports/reports.service';
import { parseBatch } from './parse-batch';
import { parseRecord } from './parse-record';

export interface BatchRequest {
  readonly body: Buffer;
  readonly caller: Caller;
  readonly idempotencyKey?: string;
  readonly traceparent: string;
}

/** A backlog is published in small steps, because a publish has a deadline and HTTP reports queue behind it. */
const MAX_BYTES_PER_PUBLISH = 50_000;

/** Accepts events in Crowsnest's own format, from the API and from the producers' topic. */
@Injectable()
export class PlainEventsService {
  constructor(
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    private readonly clock: Clock,
    private readonly reports: ReportsService,
    private readonly deliveries: DeliveriesService,
  ) {}

  receiveBatch({ body, caller, idempotencyKey, traceparent }: BatchRequest): Promise<Receipt> {
    const batchId = idempotencyKey ? `key:${hash('sha256', idempotencyKey, 'base64url')}` : `request:${randomUUID()}`;
    const metadata = buildMetadata('api', this.clock.now(), caller, traceparent);
    return this.reports.receive(metadata, () => {
      const events = parseBatch(body);
      const reports = events.map((event, index) => toReport(event, metadata, `${batchId}:${index}`));
      const allowed = enforceRepoPatterns(reports, caller.repos);
      const { job } = caller;
      return job ? events.map((event, index) => toJobReport(event, job, metadata, `${batchId}:${index}`)) : allowed;
    });
  }

  async receiveRecords(records: readonly BusRecord[]): Promise<BatchResult> {
    const chunks = chunkByLimits(records, { max: MAX_BYTES_PER_PUBLISH, sizeOf: ({ value }) => value?.length ?? 0 });
    const results: BatchResult[] = [];
    for (const chunk of chunks) results.push(await this.receiveChunk(chunk));
    return mergeBatchResults(results);
  }

  private async receiveChunk(records: readonly BusRecord[]): Promise<BatchResult> {
    const now = this.clock.now();
    const parsed = records.map((record) => ({ record, result: this.tryParse(record, now) }));
    const valid = parsed.flatMap(({ result }) => (result instanceof ApiError ? [] : [result]));
    await this.reports.accept(valid.flat());
    for (const { record, result } of parsed) {
      const origin = { via: 'kafka', deliveryId: `${record.partition}:${record.offset}` };
      this.deliveries.record(summarizeDelivery(origin, result));
    }
    return {
      rejections: parsed.flatMap(({ record, result }) =>
        result instanceof ApiError ? { record, reason: result.message } : [],
      ),
      applied: valid.filter((reports) => reports.some((report) => !('ignored' in report))).length,
    };
  }

  private tryParse(record: BusRecord, now: Date): Report[] | ApiError {
    const metadata = buildMetadata('kafka', now, null, parseTraceparent(record.headers.traceparent));
    try {
      return parseRecord(record, metadata, this.config.branchPatterns);
    } catch (error) {
      if (error instanceof ApiError) return error;
      throw error;
    }
  }
}
