import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { bodyLimitOf, LIMITS, ApiError, ROUTES, type Route } from '@crowsnest/contracts';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { ServiceContext } from '../service-context';
import { instrumentRequests } from '../telemetry/instrument-requests';
import { hasBearerToken, checkAccess, type CallerResolver } from './access';
import { tooLarge } from './body-limit';
import type { ProblemFilter } from './problems';

const SAFE_REQUEST_ID = /^[\w.:-]{1,100}$/;
const HEADERS_MS = 20_000;
const CHECK_CONNECTIONS_MS = 2_000;
/** Our own mark for a body that the handler reads from `request.raw`. */
const UPLOAD = 'application/x-crowsnest-upload';

/** These few writes may use the disk's reserve. */
const NEEDED_TO_LOOK = new Set<Route>([ROUTES.createSignInLink, ROUTES.signIn, ROUTES.signOut, ROUTES.revokeToken]);

/** Fastify, set up so that every route has an access rule and a body limit, and gets its body as raw bytes. */
export function httpAdapter(
  context: ServiceContext,
  problems: ProblemFilter,
  doorkeeper: () => CallerResolver,
): FastifyAdapter {
  const { requestTimeoutMs: requestMs, metricsToken } = context.settings;
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: requestMs,
    http: { headersTimeout: Math.min(HEADERS_MS, requestMs), connectionsCheckingInterval: CHECK_CONNECTIONS_MS },
    genReqId: requestIdOf,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1_000 },
    // Requests on open connections are served while draining, and never get Fastify's own 503 body.
    return503OnClosing: false,
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply): void => problems.answer(error, reply),
    skipMiddie: true,
  });
  const fastify = adapter.getInstance<FastifyInstance>();

  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  fastify.addContentTypeParser(UPLOAD, (_request, _body, done) => done(null));
  fastify.decorateRequest('caller', null).decorateRequest('identity', null);

  fastify.addHook('onRoute', (options) => {
    const route = options.config?.route;
    if (!route) throw new Error(`${options.url} has no access rule: declare it with @Serves`);
    options.bodyLimit = bodyLimitOf(route);
  });

  instrumentRequests(fastify, context);
  // A client that stops reading its answer. Only the gateway has clients that it does not know.
  if (context.service === 'gateway')
    fastify.addHook('onSend', (_request, reply, _payload, done) => (reply.raw.setTimeout(requestMs), done()));

  fastify.addHook('onRequest', async (request, reply) => {
    void reply.header('x-request-id', request.id).header('x-content-type-options', 'nosniff');
    const { route } = request.routeOptions.config;
    if (route === ROUTES.getMetrics && hasBearerToken(request, metricsToken)) return;
    request.caller = await doorkeeper().identify(request, route, reply);
    if (!route) throw new ApiError('not-found', `Nothing answers ${request.method} at this path. See /docs.`);
    checkAccess(route, request.caller);
    if (route.method !== 'GET' && !NEEDED_TO_LOOK.has(route) && context.disk?.isFull)
      throw new ApiError(
        'disk-full',
        "The server's disk is nearly full (CROWSNEST_MIN_FREE_MB), so it takes no writes.",
      );
    if (route.isUpload) leaveUnread(request);
    else acceptAnyContentType(request);
  });
  return adapter;
}

function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && SAFE_REQUEST_ID.test(given) ? given : randomUUID();
}

function leaveUnread(request: FastifyRequest): void {
  if (Number(request.headers['content-length']) > LIMITS.uploadBytes) throw tooLarge(request);
  request.headers['content-type'] = UPLOAD;
}

function acceptAnyContentType({ headers }: FastifyRequest): void {
  const encoding = headers['content-encoding']?.toLowerCase();
  if (encoding && /gzip|deflate|br|zstd/.test(encoding)) {
    throw new ApiError('unsupported-encoding', 'Send the body uncompressed.');
  }
  // Fastify refuses a malformed one, such as `json`.
  if (!/^[\w.+-]+\/[\w.+-]+\s*(;|$)/.test(headers['content-type'] ?? '')) delete headers['content-type'];
}
