import type { ServiceName } from '@crowsnest/contracts';
import { VERSION } from '@crowsnest/settings';
import { withTimeout } from '@crowsnest/utils';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Context } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Tracer, TraceSpan } from './tracer';

const KINDS = { server: SpanKind.SERVER, consumer: SpanKind.CONSUMER, client: SpanKind.CLIENT };
const FLUSH_TIMEOUT_MS = 2_000;

/**
 * The exporter takes its address and headers from OpenTelemetry's own variables. Spans that it cannot send are dropped.
 */
export function otlpTracer(service: ServiceName): Tracer {
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ 'service.name': `crowsnest-${service}`, 'service.version': VERSION }),
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter() })],
  });
  const tracer = provider.getTracer('crowsnest');
  return {
    begin: ({ name, kind, parent, startedAt }): TraceSpan => {
      const span = tracer.startSpan(name, { kind: KINDS[kind], startTime: startedAt }, toContext(parent));
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
        end: (attributes, hasFailed): void => {
          if (hasFailed) span.setStatus({ code: SpanStatusCode.ERROR });
          span.setAttributes(attributes).end();
        },
      };
    },
    close: () => withTimeout(provider.shutdown(), FLUSH_TIMEOUT_MS, 'The collector').catch(() => undefined),
  };
}

function toContext(traceparent: string | undefined): Context {
  const [, traceId, spanId = '', flags = ''] = traceparent?.split('-') ?? [];
  if (!traceId) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true });
}
