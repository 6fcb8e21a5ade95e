import { mergeBatchResults, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { ApiError, TOPICS, parseTraceparent } from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DeliveriesService } from '../deliveries/deliveries.service';
import { summarizeDelivery } from '../deliveries/delivery-summary';
import { buildMetadata, type Report } from '../domain/report';
import { ReportsService } from '../reports/reports.service';
import { parseRecord } from './parse-record';

/** A publish has a deadline, and HTTP reports queue behind it, so a backlog goes out in small steps. */
const MAX_BYTES_PER_PUBLISH = 50_000;

@Controller()
export class PlainEventsConsumer {
  constructor(
    private readonly context: ServiceContext,
    private readonly reports: ReportsService,
    private readonly deliveries: DeliveriesService,
  ) {}

  @EventPattern(TOPICS.workflowEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const parts: BatchResult[] = [];
    for (const chunk of chunkByLimits(records, {
      max: MAX_BYTES_PER_PUBLISH,
      sizeOf: ({ value }) => value?.length ?? 0,
    }))
      parts.push(await this.accept(chunk));
    return mergeBatchResults(parts);
  }

  private async accept(records: BusRecord[]): Promise<BatchResult> {
    const metadata = buildMetadata('kafka', this.context.now());
    const read = records.map((record): { record: BusRecord; outcome: Report[] | ApiError } => {
      try {
        return {
          record,
          outcome: parseRecord(
            record,
            { ...metadata, traceparent: parseTraceparent(record.headers.traceparent) },
            this.context.settings.ingest.branchPatterns,
          ),
        };
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        return { record, outcome: error };
      }
    });
    await this.reports.accept(read.flatMap(({ outcome }) => (outcome instanceof ApiError ? [] : outcome)));
    for (const { record, outcome } of read) {
      this.deliveries.note(
        summarizeDelivery({ via: metadata.via, deliveryId: `${record.partition}:${record.offset}` }, outcome),
      );
    }
    return {
      rejections: read.flatMap(({ record, outcome }) =>
        outcome instanceof ApiError ? { record, reason: outcome.message } : [],
      ),
      applied: read.filter(({ outcome }) => Array.isArray(outcome) && outcome.some((report) => !('ignored' in report)))
        .length,
    };
  }
}
