import type { KafkaSettings } from '@crowsnest/settings';
import { errorMessage } from '@crowsnest/utils';
import kafkajs, { type Kafka, type SASLOptions } from 'kafkajs';
import type { Logger } from 'pino';
import { patchKafkajs } from './patch-kafkajs';

patchKafkajs();

/** These are explicit, because kafkajs changes its defaults under `NODE_ENV=test`. Callers retry for longer. */
export const RETRY_OPTIONS = { retries: 3, initialRetryTime: 100, maxRetryTime: 1_000 } as const;

export function createKafkaClient(settings: KafkaSettings, logger: Logger, requestTimeout: number): Kafka {
  return new kafkajs.Kafka({
    clientId: 'crowsnest',
    brokers: settings.brokers,
    ssl: settings.tls,
    sasl: settings.sasl as SASLOptions | undefined,
    connectionTimeout: 4_000,
    requestTimeout,
    retry: RETRY_OPTIONS,
    logLevel: kafkajs.logLevel.INFO,
    // kafkajs logs every transient failure as an error. The failures that matter are thrown, and logged by the caller.
    logCreator:
      () =>
      ({ namespace, log }): void =>
        logger.debug({ namespace, cause: log.error as unknown }, log.message),
  });
}

/** kafkajs wraps the real cause, sometimes twice. */
export function rootCause(error: unknown): string {
  const { cause, errors } = (error ?? {}) as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner ? rootCause(inner) : errorMessage(error);
}
