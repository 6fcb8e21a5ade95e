import { randomUUID } from 'node:crypto';
import {
  ApiError,
  getSecretSettingName,
  SIGNING_PRODUCERS,
  type Caller,
  type ProducerName,
  type Receipt,
  type SigningProducer,
  type WebhookQuery,
} from '@crowsnest/contracts';
import { GithubClient } from '@crowsnest/github';
import { Clock, LOGGER } from '@crowsnest/platform';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Logger } from 'pino';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import type { RawJob } from '../domain/classify-run';
import { assertReposAllowed, buildMetadata, toReport } from '../domain/report';
import { ActionsApi } from '../github/actions-api';
import type { GithubRunWithRepo } from '../github/github-run';
import { PRODUCERS } from '../producers';
import { lazyPayload } from '../producers/payload';
import type { HeaderLookup } from '../producers/producer';
import { ReportsService } from '../reports/reports.service';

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
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly clock: Clock,
    private readonly reports: ReportsService,
  ) {
    this.github = new GithubClient(config.github, clock.now);
  }

  receive(name: ProducerName, request: WebhookRequest): Promise<Receipt> {
    const { header, body, hints, caller } = request;
    const { read, deliveryIdHeader } = PRODUCERS[name];
    const via = `${name}-webhook`;
    return this.reports.receive({ via, deliveryId: deliveryIdHeader && header(deliveryIdHeader) }, async () => {
      this.checkSignature(name, request);
      const parsedEvents = await read({
        header,
        hints,
        payload: lazyPayload(body),
        branchPatterns: this.config.branchPatterns,
        getFailedJobs: (run) => this.getFailedJobs(run),
      });
      const metadata = buildMetadata(via, this.clock.now(), caller, request.traceparent);
      return assertReposAllowed(
        [parsedEvents].flat().map((parsed) => toReport(parsed, metadata, randomUUID())),
        caller?.repos,
      );
    });
  }

  getSecret(name: string): { secret: string } {
    const producer = SIGNING_PRODUCERS.find((known) => known === name);
    if (!producer) throw new ApiError('not-found', `Only ${SIGNING_PRODUCERS.join(', ')} have a secret.`);
    const [secret] = this.config.webhookSecrets[producer];
    if (!secret) throw new ApiError('not-found', `The server has no ${getSecretSettingName(producer)}.`);
    return { secret };
  }

  onApplicationShutdown(): void {
    this.github.close();
  }

  private checkSignature(name: ProducerName, { header, body }: WebhookRequest): void {
    const { findSignatureError } = PRODUCERS[name];
    if (!findSignatureError) return;
    const secrets = this.config.webhookSecrets[name as SigningProducer];
    const error =
      secrets.length === 0
        ? `The server has no ${getSecretSettingName(name as SigningProducer)}.`
        : findSignatureError({ header, body, secrets, now: this.clock.now() });
    if (error) throw new ApiError('bad-signature', error);
  }

  /** Returns no jobs on any error, because it is better to count a failure without its jobs than not at all. */
  private async getFailedJobs({ repository, run }: GithubRunWithRepo): Promise<RawJob[]> {
    if (!this.github.hasToken) return [];
    try {
      return await withTimeout(
        new ActionsApi(this.github).listFailedJobs(repository.full_name, run),
        JOBS_DEADLINE_MS,
        'GitHub',
      );
    } catch (error) {
      this.logger.debug({ cause: errorMessage(error) }, "Cannot read a run's jobs");
      return [];
    }
  }
}
