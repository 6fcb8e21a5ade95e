import type { ServiceName } from '@crowsnest/contracts';
import type { Logger } from 'pino';
import type { ServiceHost } from '../core/service-host';
import { Metrics } from './metrics';
import { ID_ONLY_TRACER, type Tracer } from './tracer';

/** One service's log, metrics and traces. */
export interface Telemetry {
  readonly logger: Logger;
  readonly metrics: Metrics;
  readonly tracer: Tracer;
}

export async function startTelemetry(service: ServiceName, host: ServiceHost): Promise<Telemetry> {
  // OpenTelemetry is loaded only where it is used, because it slows the start.
  const tracer = host.settings.exportsTraces ? (await import('./otlp-tracer')).otlpTracer(service) : ID_ONLY_TRACER;
  host.cleanup.add(() => tracer.close());

  const metrics = new Metrics(service);
  // When all services share a process, only the gateway reports the process's memory and CPU time.
  if (service === 'gateway' || !host.gatewayUrl) metrics.addProcessMetrics();
  return { logger: host.logger.child({ service }), metrics, tracer };
}
