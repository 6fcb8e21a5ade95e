import { createHash, randomUUID } from 'node:crypto';
import { isRepoAllowed, refusalOf, ROUTES, type Caller, type PlainEvent, type Receipt } from '@crowsnest/contracts';
import { BodyBytes, CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Headers } from '@nestjs/common';
import { toReport } from '../reports/report';
import { ReportsService } from '../reports/reports.service';
import { readBatch } from './read-batch';

@Controller()
export class PlainEventsController {
  constructor(private readonly reports: ReportsService) {}

  @Serves(ROUTES.reportEvents)
  report(
    @BodyBytes() body: Buffer,
    @CurrentCaller() caller: Caller,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
  ): Promise<Receipt> {
    const events = readBatch(body);
    checkPatterns(events, caller);

    const batchId = idempotencyKey
      ? `key:${createHash('sha256').update(idempotencyKey).digest('base64url')}`
      : `request:${randomUUID()}`;
    const arrival = {
      via: 'api',
      acceptedAt: new Date().toISOString(),
      reportedBy: caller.login,
      allowedRepos: caller.repos,
    };
    return this.reports.accept(events.map((event, place) => toReport(event, arrival, `${batchId}:${place}`)));
  }
}

function checkPatterns(events: readonly PlainEvent[], { repos }: Caller): void {
  const faults = events.flatMap(({ repo }, index) =>
    isRepoAllowed(repos, repo.name)
      ? []
      : [{ entry: index + 1, field: 'repo', message: `${repo.name} is outside this token's patterns` }],
  );
  if (faults.length > 0) throw refusalOf(faults, 'forbidden');
}
