import { mergeBatchResults, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { ApiError, TOPICS, parseTraceparent } from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { RecentDeliveries } from '../deliveries/recent-deliveries';
import { summarize } from '../deliveries/summary';
import { arrivalOf, type Report } from '../reports/report';
import { ReportsService } from '../reports/reports.service';
import { readRecord } from './read-record';

/** A publish has a deadline, and HTTP reports queue behind it, so a backlog goes out in small steps. */
const MAX_BYTES_PER_PUBLISH = 50_000;

@Controller()
export class PlainEventsConsumer {
  constructor(
    private readonly context: ServiceContext,
    private readonly reports: ReportsService,
    private readonly deliveries: RecentDeliveries,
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
    const arrival = arrivalOf('kafka', this.context.now());
    const read = records.map((record): { record: BusRecord; outcome: Report[] | ApiError } => {
      try {
        return {
          record,
          outcome: readRecord(
            record,
            { ...arrival, traceparent: parseTraceparent(record.headers.traceparent) },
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
        summarize({ via: arrival.via, deliveryId: `${record.partition}:${record.offset}` }, outcome),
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
