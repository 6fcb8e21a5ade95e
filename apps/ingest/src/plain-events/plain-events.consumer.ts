import { recordFingerprint, type BusRecord, type Rejection } from '@crowsnest/bus';
import { parseTimestamp, Refusal, TOPICS } from '@crowsnest/contracts';
import { chunkWithin } from '@crowsnest/flow';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { toReport, type Report } from '../reports/report';
import { ReportsService } from '../reports/reports.service';
import { readBatch } from './read-batch';

/** A publish has a deadline, and HTTP reports queue behind it, so a backlog goes out in small steps. */
const MOST_BYTES_PER_PUBLISH = 50_000;

@Controller()
export class PlainEventsConsumer {
  constructor(private readonly reports: ReportsService) {}

  @EventPattern(TOPICS.workflowEvents)
  async consume(records: BusRecord[]): Promise<Rejection[]> {
    const rejections: Rejection[] = [];
    for (const chunk of chunkWithin(records, {
      most: MOST_BYTES_PER_PUBLISH,
      weigh: ({ value }) => value?.length ?? 0,
    }))
      rejections.push(...(await this.accept(chunk)));
    return rejections;
  }

  private async accept(records: BusRecord[]): Promise<Rejection[]> {
    const acceptedAt = new Date().toISOString();
    const rejections: Rejection[] = [];
    const reports = records.flatMap((record) => {
      try {
        return reportsIn(record, acceptedAt);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        rejections.push({ record, reason: error.message });
        return [];
      }
    });
    await this.reports.accept(reports);
    return rejections;
  }
}

function reportsIn(record: BusRecord, acceptedAt: string): Report[] {
  if (record.value === null) throw new Refusal('bad-input', 'The record has a null value.');
  const recordId = `record:${recordFingerprint(record)}`;
  // A backlog is read partition by partition, so only the records' own times rank its runs.
  const sentAt = parseTimestamp(String(record.timestamp));
  return readBatch(record.value).map((event, place) =>
    toReport(
      { ...event, finishedAt: event.finishedAt ?? sentAt },
      { via: 'kafka', acceptedAt },
      `${recordId}:${place}`,
    ),
  );
}
