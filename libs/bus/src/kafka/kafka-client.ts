import type { KafkaSettings } from '@crowsnest/settings';
import kafkajs, { type Kafka } from 'kafkajs';
import type { Logger } from 'pino';
import { patchKafkajs } from './patch-kafkajs';
import { createSaslOptions } from './sasl/sasl-options';

patchKafkajs();

/** These are explicit, because kafkajs changes its defaults under `NODE_ENV=test`. Callers retry for longer. */
export const RETRY_OPTIONS = { retries: 3, initialRetryTime: 100, maxRetryTime: 1_000 } as const;

/** Returns a function that creates clients. They share one access token. */
export function kafkaClientFactory(settings: KafkaSettings, logger: Logger): (requestTimeout: number) => Kafka {
  const sasl = settings.sasl && createSaslOptions(settings.sasl, logger);
  return (requestTimeout) =>
    new kafkajs.Kafka({
      clientId: 'crowsnest',
      brokers: settings.brokers,
      ssl: settings.tls,
      sasl,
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
