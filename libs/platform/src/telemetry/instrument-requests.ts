import { traceIdOf, parseTraceparent } from '@crowsnest/contracts';
import type { FastifyInstance } from 'fastify';
import type { ServiceContext } from '../service-context';
import type { TraceSpan } from './tracer';

declare module 'fastify' {
  interface FastifyRequest {
    span: TraceSpan;
  }
}

/** Counts, traces and logs each request by its route. Its URL is left out, since that can hold a key. */
export function instrumentRequests(fastify: FastifyInstance, { metrics, tracer, logger }: ServiceContext): void {
  const requests = metrics.counter('crowsnest_requests_total', 'Requests answered', ['method', 'route', 'status']);
  const seconds = metrics.histogram('crowsnest_request_duration_seconds', 'Time to answer a request', ['method']);
  fastify.decorateRequest('span');

  fastify.addHook('onRequest', (request, reply, done) => {
    const { method, routeOptions, headers } = request;
    const name = `${method} ${routeOptions.url ?? ''}`;
    request.span = tracer.begin({ name, kind: 'server', parent: parseTraceparent(headers.traceparent) });
    void reply.header('x-trace-id', traceIdOf(request.span.traceparent));
    done();
  });

  fastify.addHook(
    'onResponse',
    ({ method, routeOptions, span, id: requestId }, { statusCode: status, elapsedTime }, done) => {
      const route = routeOptions.url ?? 'none';
      requests.inc({ method, route, status });
      seconds.observe({ method }, elapsedTime / 1000);
      span.end(
        { 'http.request.method': method, 'http.route': route, 'http.response.status_code': status },
        status >= 500,
      );
      logger.debug(
        { method, route, status, ms: Math.round(elapsedTime), requestId, traceId: traceIdOf(span.traceparent) },
        'Answered',
      );
      done();
    },
  );
}
