import { recordFingerprint, type BusRecord, type Rejection } from '@crowsnest/bus';
import { Refusal, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { toReport, type Report } from '../reports/report';
import { ReportsService } from '../reports/reports.service';
import { readBatch } from './read-batch';

@Controller()
export class PlainEventsConsumer {
  constructor(private readonly reports: ReportsService) {}

  @EventPattern(TOPICS.workflowEvents)
  async consume(records: BusRecord[]): Promise<Rejection[]> {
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
  return readBatch(record.value).map((event, place) =>
    toReport(event, { via: 'kafka', acceptedAt }, `${recordId}:${place}`),
  );
}
