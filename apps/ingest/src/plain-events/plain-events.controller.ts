import { hash, randomUUID } from 'node:crypto';
import { ROUTES, type Caller, type Receipt } from '@crowsnest/contracts';
import { BodyBytes, CurrentCaller, Serves, ServiceContext, Traceparent } from '@crowsnest/platform';
import { Controller, Headers } from '@nestjs/common';
import { buildMetadata, assertReposAllowed, toReport } from '../domain/report';
import { ReportsService } from '../reports/reports.service';
import { parseBatch } from './parse-batch';

@Controller()
export class PlainEventsController {
  constructor(
    private readonly context: ServiceContext,
    private readonly reports: ReportsService,
  ) {}

  @Serves(ROUTES.reportEvents)
  report(
    @BodyBytes() body: Buffer,
    @CurrentCaller() caller: Caller,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Traceparent() traceparent: string,
  ): Promise<Receipt> {
    const batchId = idempotencyKey ? `key:${hash('sha256', idempotencyKey, 'base64url')}` : `request:${randomUUID()}`;
    const metadata = buildMetadata('api', this.context.now(), caller, traceparent);
    return this.reports.receive(metadata, () =>
      assertReposAllowed(
        parseBatch(body).map((event, place) => toReport(event, metadata, `${batchId}:${place}`)),
        caller.repos,
      ),
    );
  }
}
