import { getTraceId, parseTraceparent } from '@crowsnest/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Telemetry } from './telemetry';
import type { TraceSpan } from './tracer';

declare module 'fastify' {
  interface FastifyRequest {
    span: TraceSpan;
  }
}

/** Counts, traces and logs each request by its route. The URL is left out, because it can hold a secret. */
export function instrumentRequests(fastify: FastifyInstance, { metrics, tracer, logger }: Telemetry): void {
  const requests = metrics.counter('crowsnest_requests_total', 'Requests answered', ['method', 'route', 'status']);
  const seconds = metrics.histogram('crowsnest_request_duration_seconds', 'Time to answer a request', ['method']);
  fastify.decorateRequest('span');

  fastify.addHook('onRequest', (request, reply, done) => {
    const { method, headers } = request;
    const name = `${method} ${routePattern(request) ?? ''}`;
    request.span = tracer.begin({ name, kind: 'server', parent: parseTraceparent(headers.traceparent) });
    void reply.header('x-trace-id', getTraceId(request.span.traceparent));
    done();
  });

  fastify.addHook('onResponse', (request, { statusCode: status, elapsedTime }, done) => {
    const { method, span, id: requestId } = request;
    const route = routePattern(request) ?? 'none';
    requests.inc({ method, route, status });
    seconds.observe({ method }, elapsedTime / 1000);
    span.end(
      { 'http.request.method': method, 'http.route': route, 'http.response.status_code': status },
      status >= 500,
    );
    logger.debug(
      { method, route, status, ms: Math.round(elapsedTime), requestId, traceId: getTraceId(span.traceparent) },
      'Answered',
    );
    done();
  });
}

function routePattern({ routeOptions }: FastifyRequest): string | undefined {
  return routeOptions.config.route && routeOptions.url;
}
