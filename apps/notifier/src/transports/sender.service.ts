import { hash } from 'node:crypto';
import { traceIdOf, type WebhookMessage } from '@crowsnest/contracts';
import { ServiceContext, standardSignature } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { StoredChannel } from '../domain/channel';
import type { Delivery } from '../domain/delivery';
import { toDiscordBody } from '../messages/discord';
import { toPlainText, buildMessage, type Message } from '../messages/message';
import { toSlackBody } from '../messages/slack';
import { buildSummary } from '../messages/summary';
import { postJson } from './http.client';
import { sendMail } from './mail.client';
import type { SendResult } from './send-errors';

/** Makes one attempt. It never throws. */
@Injectable()
export class SenderService {
  private readonly attempts = this.context.metrics.counter('crowsnest_messages_total', 'Attempts to send a message', [
    'kind',
    'outcome',
  ]);

  constructor(private readonly context: ServiceContext) {}

  /** Several deliveries go as one summary, which a webhook never gets. */
  async send(
    channel: StoredChannel,
    deliveries: readonly [Delivery, ...Delivery[]],
    signal: AbortSignal,
  ): Promise<SendResult> {
    const { tracer, logger } = this.context;
    const { kind, name } = channel;
    const spans = deliveries.map(({ notice }) =>
      tracer.begin({ name: `send ${kind}`, kind: 'client', parent: notice.change?.traceparent }),
    );
    const result = await this.transmit(channel, deliveries, spans[0]?.traceparent ?? '', signal);
    const outcome = result.isThrottled ? 'throttled' : result.error ? 'failed' : 'sent';
    this.attempts.inc({ kind, outcome });
    for (const span of spans) {
      span.end({ 'crowsnest.channel': name }, outcome !== 'sent');
      logger.debug({ channel: name, outcome, traceId: traceIdOf(span.traceparent) }, 'Tried a message');
    }
    return result;
  }

  private transmit(
    channel: StoredChannel,
    deliveries: readonly [Delivery, ...Delivery[]],
    traceparent: string,
    signal: AbortSignal,
  ): Promise<SendResult> {
    const [first, second] = deliveries;
    const { publicUrl, settings } = this.context;
    const message = second ? buildSummary(deliveries, publicUrl) : buildMessage(first, publicUrl);
    const url = new URL(channel.url);
    switch (channel.kind) {
      case 'webhook':
        return this.sendSigned(channel, first, message, traceparent, signal);
      case 'slack':
        return postJson(url, JSON.stringify(toSlackBody(message)), {}, signal);
      case 'discord':
        // Otherwise a message that is lost still looks sent.
        url.searchParams.set('wait', 'true');
        return postJson(url, JSON.stringify(toDiscordBody(message)), {}, signal);
      case 'email': {
        const id = hash('sha1', deliveries.map((delivery) => `${delivery.id} ${delivery.queuedAt}`).join());
        return sendMail(
          channel,
          { message, id, threadId: second ? undefined : first.notice.ticket?.id },
          settings.mail,
          signal,
        );
      }
    }
  }

  private sendSigned(
    { url, secret = '' }: StoredChannel,
    { id, notice, createdAt }: Delivery,
    message: Message,
    traceparent: string,
    signal: AbortSignal,
  ): Promise<SendResult> {
    const data = { ...notice, text: toPlainText(message), url: message.links.at(-1)?.url ?? '' };
    const body = JSON.stringify({
      type: `crowsnest.${notice.event}`,
      timestamp: createdAt,
      data,
    } satisfies WebhookMessage);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers = {
      traceparent,
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': standardSignature(secret, id, timestamp, body),
    };
    return postJson(new URL(url), body, headers, signal);
  }
}
