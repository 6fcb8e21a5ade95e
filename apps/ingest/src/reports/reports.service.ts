import { randomUUID } from 'node:crypto';
import { eventMessage } from '@crowsnest/bus';
import {
  cloudEvent,
  fingerprintOf,
  RUN_FINISHED,
  TOPICS,
  type Receipt,
  type Run,
  type RunEvent,
} from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { Report } from './report';

@Injectable()
export class ReportsService {
  constructor(private readonly context: ServiceContext) {}

  /** Resolves once every run is durable. */
  async accept(reports: readonly Report[]): Promise<Receipt> {
    const runs = reports.flatMap((report) => ('run' in report ? [report.run] : []));
    await this.context.bus.publish(TOPICS.workflowRuns, runs.map(runEvent).map(eventMessage));

    const ignored = reports.flatMap((report, index) =>
      'ignored' in report ? [{ reason: report.ignored, entry: reports.length > 1 ? index + 1 : undefined }] : [],
    );
    return { accepted: runs.length, ignored };
  }
}

function runEvent(run: Run): RunEvent {
  return cloudEvent('ingest', randomUUID(), {
    type: RUN_FINISHED,
    time: run.acceptedAt,
    subject: fingerprintOf(run.repo),
    data: run,
  });
}
