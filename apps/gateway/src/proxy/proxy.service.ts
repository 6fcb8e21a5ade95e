import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough } from 'node:stream';
import { discardUnreadBody, IDENTITY_HEADER, publicUrlOf, ServiceContext } from '@crowsnest/platform';
import type { BackendName } from '@crowsnest/settings';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { BackendClient } from './backend.client';
import { IdentityEnricher } from './identity-enricher';

/** Headers that are about one connection, and credentials, which end at the gateway. */
const UNFORWARDED_HEADERS = new Set([
  ...['connection', 'keep-alive', 'transfer-encoding', 'te', 'trailer', 'upgrade', 'expect', 'host', 'content-length'],
  ...['authorization', 'proxy-authorization', 'proxy-connection', 'cookie'],
]);

/** Passes each route of another service on to it, bytes unchanged, with a signed word on who is calling. */
@Injectable()
export class ProxyService {
  constructor(
    private readonly context: ServiceContext,
    private readonly backends: BackendClient,
    private readonly identityEnricher: IdentityEnricher,
  ) {}

  async forward(service: BackendName, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { route } = request.routeOptions.config;
    const identity =
      service === 'content' || route?.referencesUsers || route?.referencesChannels
        ? await this.identityEnricher.of(request)
        : { caller: request.caller, publicUrl: publicUrlOf(request, this.context.settings.publicUrl) };
    const headers = filterHeaders(request.headers);
    headers['x-request-id'] = request.id;
    headers.traceparent = request.span.traceparent;
    headers[IDENTITY_HEADER] = this.context.identitySigner.sign(identity, request);
    const { method, url: path } = request;
    if (route?.isUpload) {
      const streamed = await this.backends
        .stream(service, { method, path, headers, body: copyUpload(request) })
        .finally(() => discardUnreadBody(request));
      return reply.status(streamed.status).headers(filterHeaders(streamed.headers)).send(streamed.body);
    }
    const answer = await this.backends.send(service, {
      method,
      path,
      headers,
      body: request.body as Buffer | undefined,
    });
    return reply
      .status(answer.status)
      .headers(filterHeaders(answer.headers))
      .send(answer.body.length > 0 ? answer.body : undefined);
  }
}

/** A copy, since undici destroys a body that is refused early, and the client still needs its answer. */
function copyUpload({ raw }: FastifyRequest): PassThrough {
  const copy = new PassThrough();
  raw.once('error', (error) => copy.destroy(error));
  return raw.pipe(copy);
}

function filterHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const kept: IncomingHttpHeaders = {};
  for (const name in headers) if (!UNFORWARDED_HEADERS.has(name)) kept[name] = headers[name];
  return kept;
}
