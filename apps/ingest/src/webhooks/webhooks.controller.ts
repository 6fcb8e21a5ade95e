import {
  normalizeKey,
  ApiError,
  ROUTES,
  secretSettingOf,
  SIGNING_PRODUCERS,
  type ProducerName,
  type Receipt,
  type WebhookQuery,
} from '@crowsnest/contracts';
import { getBodyBytes, omitEmptyParameters, Serves, ServiceContext } from '@crowsnest/platform';
import { Controller, Header, Param, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { WebhooksService } from './webhooks.service';

const HINTS = new Map<string, keyof WebhookQuery>([
  ['repo', 'repo'],
  ['repository', 'repo'],
  ['defaultbranch', 'defaultBranch'],
  ['branch', 'defaultBranch'],
]);

@Controller()
export class WebhooksController {
  constructor(
    private readonly context: ServiceContext,
    private readonly webhooks: WebhooksService,
  ) {}

  @Serves(ROUTES.revealWebhookSecret)
  @Header('cache-control', 'no-store')
  reveal(@Param('producer') typed: string): { secret: string } {
    const producer = SIGNING_PRODUCERS.find((name) => name === typed);
    if (!producer) throw new ApiError('not-found', `Only ${SIGNING_PRODUCERS.join(', ')} have a secret.`);
    const [secret] = this.context.settings.ingest.webhookSecrets[producer];
    if (!secret) throw new ApiError('not-found', `The server has no ${secretSettingOf(producer)}.`);
    return { secret };
  }

  @Serves(
    ROUTES.receiveGithubWebhook,
    ROUTES.receiveGitlabWebhook,
    ROUTES.receiveGiteaWebhook,
    ROUTES.receiveForgejoWebhook,
    ROUTES.receiveBuildkiteWebhook,
    ROUTES.receiveCircleciWebhook,
  )
  receiveSigned(@Req() request: FastifyRequest): Promise<Receipt> {
    return this.receive(request);
  }

  @Serves(ROUTES.receiveJenkinsWebhook, ROUTES.receiveCdevents)
  receive(@Req() request: FastifyRequest): Promise<Receipt> {
    const producer = request.routeOptions.url?.split('/').at(-1) as ProducerName;
    return this.webhooks.receive(producer, {
      header: (name) => request.headers[name]?.toString(),
      body: getBodyBytes(request),
      hints: hintsOf(request),
      caller: request.caller,
      traceparent: request.span.traceparent,
    });
  }
}

function hintsOf(request: FastifyRequest): WebhookQuery {
  const hints: WebhookQuery = {};
  for (const [name, value] of Object.entries(omitEmptyParameters(request.query))) {
    const hint = HINTS.get(normalizeKey(name));
    if (hint) hints[hint] = String(value).trim();
  }
  return hints;
}
