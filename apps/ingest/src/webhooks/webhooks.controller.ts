import { ROUTES, type Caller, type ProducerName, type Receipt } from '@crowsnest/contracts';
import { CurrentCaller, getBodyBytes, omitEmptyParameters, Serves } from '@crowsnest/platform';
import { Controller, Header, Param, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { parseWebhookHints } from '../domain/webhook-hints';
import { WebhooksService } from './webhooks.service';

@Controller()
export class WebhooksController {
  constructor(private readonly webhooks: WebhooksService) {}

  @Serves(ROUTES.revealWebhookSecret)
  @Header('cache-control', 'no-store')
  revealSecret(@Param('producer') producer: string, @CurrentCaller() caller: Caller): Promise<{ secret: string }> {
    return this.webhooks.revealSecret(producer, caller);
  }

  /** These routes have another access rule than those of `receive`, so they need a method of their own. */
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
      hints: parseWebhookHints(omitEmptyParameters(request.query)),
      caller: request.caller,
      traceparent: request.span.traceparent,
    });
  }
}
