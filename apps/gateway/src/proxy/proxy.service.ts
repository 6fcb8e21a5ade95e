import { RELEASED_OWNER_HEADER } from '@crowsnest/contracts';
import { discardUnreadBody, PublicUrl, type Identity } from '@crowsnest/platform';
import type { BackendName } from '@crowsnest/settings';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough } from 'node:stream';
import { BackendClient, getTimeoutMs } from './backend.client';
import { IdentityEnricher } from './identity-enricher';
import { TeamWarnings } from './team-warnings';

/** Hop-by-hop headers, credentials, and what is meant for the gateway. They stop at the gateway. */
const UNFORWARDED_HEADERS = new Set([
  ...['connection', 'keep-alive', 'transfer-encoding', 'te', 'trailer', 'upgrade', 'expect', 'host', 'content-length'],
  ...['authorization', 'proxy-authorization', 'proxy-connection', 'cookie'],
  RELEASED_OWNER_HEADER,
]);

export interface ForwardOptions {
  /** Added to the identity. */
  readonly identity?: Partial<Identity>;
  /** Runs once the service has answered, before the caller gets the answer. */
  readonly beforeReply?: (response: { status: number; headers: IncomingHttpHeaders }) => Promise<void>;
}

/** Forwards a request to the service that owns its route, with the body unchanged and the caller's identity. */
@Injectable()
export class ProxyService {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly backends: BackendClient,
    private readonly identityEnricher: IdentityEnricher,
    private readonly teamWarnings: TeamWarnings,
  ) {}

  async forward(
    service: BackendName,
    request: FastifyRequest,
    reply: FastifyReply,
    options: ForwardOptions = {},
  ): Promise<FastifyReply> {
    const { route } = request.routeOptions.config;
    const identity =
      service === 'content' || route?.referencesUsers || route?.referencesChannels || route?.referencesTicket
        ? await this.identityEnricher.getIdentity(request)
        : { caller: request.caller, publicUrl: this.publicUrl.forRequest(request) };
    const headers = filterHeaders(request.headers);
    headers['x-request-id'] = request.id;
    headers.traceparent = request.span.traceparent;
    Object.assign(identity, options.identity);
    const { method, url: path } = request;
    if (route?.isUpload) {
      const streamed = await this.backends
        .stream(service, { method, path, headers, identity, body: copyUpload(request) })
        .finally(() => discardUnreadBody(request));
      return reply.status(streamed.status).headers(filterHeaders(streamed.headers)).send(streamed.body);
    }
    const response = await this.backends.send(
      service,
      {
        method,
        path,
        headers,
        identity,
        body: request.body as Buffer | undefined,
      },
      getTimeoutMs(route),
    );
    await options.beforeReply?.(response);
    const body = route?.referencesTeams ? await this.teamWarnings.addTo(response, request) : response.body;
    return reply
      .status(response.status)
      .headers(filterHeaders(response.headers))
      .send(body.length > 0 ? body : undefined);
  }
}

/** Returns a copy, because undici destroys a body that is refused early, and the client still needs the response. */
function copyUpload({ raw }: FastifyRequest): PassThrough {
  const copy = new PassThrough();
  raw.once('error', (error) => copy.destroy(error));
  return raw.pipe(copy);
}

export function filterHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const kept: IncomingHttpHeaders = {};
  for (const name in headers) if (!UNFORWARDED_HEADERS.has(name)) kept[name] = headers[name];
  return kept;
}
