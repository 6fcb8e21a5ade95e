import { randomUUID } from 'node:crypto';
import {
  ApiError,
  secretSettingOf,
  type Caller,
  type ProducerName,
  type Receipt,
  type SigningProducer,
  type WebhookQuery,
} from '@crowsnest/contracts';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { GithubClient } from '@crowsnest/github';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { PRODUCERS } from '../producers';
import type { GithubRunWithRepo } from '../producers/github-run';
import type { RawJob } from '../domain/classify-run';
import type { HeaderLookup } from '../producers/producer';
import { buildMetadata, assertReposAllowed, toReport } from '../domain/report';
import { ReportsService } from '../reports/reports.service';
import { ActionsApi } from '../github/actions-api';
import { lazyPayload } from '../producers/payload';

export interface WebhookRequest {
  readonly header: HeaderLookup;
  readonly body: Buffer;
  readonly hints: WebhookQuery;
  readonly caller: Caller | null;
  readonly traceparent: string;
}

/** GitHub gives up on a delivery after 10 s. */
const JOBS_DEADLINE_MS = 3_000;

@Injectable()
export class WebhooksService implements OnApplicationShutdown {
  private readonly github: GithubClient;

  constructor(
    private readonly context: ServiceContext,
    private readonly reports: ReportsService,
  ) {
    this.github = new GithubClient(context.settings.github, context.now);
  }

  receive(name: ProducerName, request: WebhookRequest): Promise<Receipt> {
    const { header, body, hints, caller } = request;
    const { read, deliveryIdHeader } = PRODUCERS[name];
    const via = `${name}-webhook`;
    return this.reports.receive({ via, deliveryId: deliveryIdHeader && header(deliveryIdHeader) }, async () => {
      this.checkSignature(name, request);
      const readings = await read({
        header,
        hints,
        payload: lazyPayload(body),
        branchPatterns: this.context.settings.ingest.branchPatterns,
        getFailedJobs: (run) => this.getFailedJobs(run),
      });
      const metadata = buildMetadata(via, this.context.now(), caller, request.traceparent);
      return assertReposAllowed(
        [readings].flat().map((reading) => toReport(reading, metadata, randomUUID())),
        caller?.repos,
      );
    });
  }

  onApplicationShutdown(): void {
    this.github.close();
  }

  private checkSignature(name: ProducerName, { header, body }: WebhookRequest): void {
    const { findSignatureError } = PRODUCERS[name];
    if (!findSignatureError) return;
    const secrets = this.context.settings.ingest.webhookSecrets[name as SigningProducer];
    const fault =
      secrets.length === 0
        ? `The server has no ${secretSettingOf(name as SigningProducer)}.`
        : findSignatureError({ header, body, secrets, now: this.context.now() });
    if (fault) throw new ApiError('bad-signature', fault);
  }

  /** A failure counts without its jobs, sooner than not at all. */
  private async getFailedJobs({ repository, run }: GithubRunWithRepo): Promise<RawJob[]> {
    if (!this.github.hasToken) return [];
    try {
      return await withTimeout(
        new ActionsApi(this.github).failedJobs(repository.full_name, run),
        JOBS_DEADLINE_MS,
        'GitHub',
      );
    } catch (error) {
      this.context.logger.debug({ cause: errorMessage(error) }, "Cannot read a run's jobs");
      return [];
    }
  }
}
