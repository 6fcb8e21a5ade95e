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
import { AuditLog, Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import { buildMetadata, enforceRepoPatterns, toWebhookReport } from '../domain/report';
import { PRODUCERS } from '../producers';
import { lazyPayload } from '../producers/payload';
import type { HeaderLookup, IncomingWebhook } from '../producers/producer';
import { ReportsService } from '../reports/reports.service';
import { GithubAppService } from './github-app.service';
import { GithubRunsService } from './github-runs.service';
import { GithubTeamsService } from './github-teams.service';
import { MirrorWebhooksService } from './mirror-webhooks.service';

export interface WebhookRequest {
  readonly header: HeaderLookup;
  readonly body: Buffer;
  readonly hints: WebhookQuery;
  readonly caller: Caller | null;
  readonly traceparent: string;
}

@Injectable()
export class WebhooksService {
  constructor(
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    private readonly clock: Clock,
    private readonly audit: AuditLog,
    private readonly reports: ReportsService,
    private readonly githubApp: GithubAppService,
    private readonly githubRuns: GithubRunsService,
    private readonly githubTeams: GithubTeamsService,
    private readonly mirrorWebhooks: MirrorWebhooksService,
  ) {}

  receive(name: ProducerName, request: WebhookRequest): Promise<Receipt> {
    const { header, body, hints, caller } = request;
    const { read, deliveryIdHeader } = PRODUCERS[name];
    const via = `${name}-webhook`;
    return this.reports.receive({ via, deliveryId: deliveryIdHeader && header(deliveryIdHeader) }, async () => {
      this.checkSignature(name, request);
      const incoming: IncomingWebhook = {
        header,
        hints,
        payload: lazyPayload(body),
        branchPatterns: this.config.branchPatterns,
        readGithubRun: async (run, context) => {
          const [events] = await Promise.all([
            this.githubRuns.read(run, context),
            this.githubTeams.publishTeam(run, context),
          ]);
          return events;
        },
      };
      const handled =
        name === 'github'
          ? ((await this.githubApp.intercept(incoming)) ?? (await this.mirrorWebhooks.forward(incoming)))
          : undefined;
      const parsedEvents = handled ?? (await read(incoming));
      const metadata = buildMetadata(via, this.clock.now(), caller, request.traceparent);
      return enforceRepoPatterns(
        [parsedEvents].flat().map((parsed) => toWebhookReport(parsed, metadata, randomUUID())),
        caller?.repos,
      );
    });
  }

  async revealSecret(name: string, caller: Caller): Promise<{ secret: string }> {
    const producer = SIGNING_PRODUCERS.find((known) => known === name);
    if (!producer) throw new ApiError('not-found', `Only ${SIGNING_PRODUCERS.join(', ')} have a secret.`);
    const [secret] = this.config.webhookSecrets[producer];
    if (!secret) throw new ApiError('not-found', `The server has no ${getSecretSettingName(producer)}.`);
    await this.audit.record(caller, { action: 'secret.viewed', target: getSecretSettingName(producer) });
    return { secret };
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
}
