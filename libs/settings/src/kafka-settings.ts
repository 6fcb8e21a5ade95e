import * as z from 'zod';
import type { Environment } from './env-file';
import { fileContents, findMissingDependencies, flag, list, wholeNumber } from './fields';
import { findSaslErrors, saslFields, saslSettings, type SaslSettings } from './kafka-sasl-settings';

export interface KafkaSettings {
  readonly brokers: string[];
  readonly topicPrefix: string;
  readonly partitions: number;
  /** If this is unset, it is found from the cluster. */
  readonly replicationFactor?: number;
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly sasl?: SaslSettings;
}

function isBrokerAddress(address: string): boolean {
  const port = Number(/^[\w.-]+:(\d+)$/.exec(address)?.[1]);
  return port >= 1 && port <= 65_535;
}

export const kafkaFields = z.object({
  KAFKA_BROKERS: list
    .refine((brokers) => brokers.length > 0 && brokers.every(isBrokerAddress), {
      error: 'must be host:port, or a comma-separated list of them',
    })
    .optional(),
  KAFKA_TOPIC_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'must be letters, digits, dots, hyphens and underscores')
    .default('crowsnest.'),
  KAFKA_PARTITIONS: wholeNumber(1, 10_000).default(6),
  KAFKA_REPLICATION_FACTOR: wholeNumber(1, 100).optional(),
  KAFKA_TLS: flag.optional(),
  KAFKA_TLS_CA_FILE: fileContents.optional(),
  KAFKA_TLS_CERT_FILE: fileContents.optional(),
  KAFKA_TLS_KEY_FILE: fileContents.optional(),
  ...saslFields.shape,
});

/** In each pair, the first setting requires the second. */
const TLS_DEPENDENCIES = [
  ['KAFKA_TLS_CERT_FILE', 'KAFKA_TLS_KEY_FILE'],
  ['KAFKA_TLS_KEY_FILE', 'KAFKA_TLS_CERT_FILE'],
] as const;

/** Returns the errors that involve more than one setting. */
export function findKafkaErrors(given: Environment): string[] {
  return [...findSaslErrors(given), ...findMissingDependencies(TLS_DEPENDENCIES, given)];
}

export function kafkaSettings(fields: z.infer<typeof kafkaFields>): KafkaSettings | undefined {
  if (!fields.KAFKA_BROKERS) return undefined;
  const { KAFKA_TLS_CA_FILE: ca, KAFKA_TLS_CERT_FILE: cert, KAFKA_TLS_KEY_FILE: key } = fields;
  const needsTls = Boolean(ca ?? cert) || fields.KAFKA_SASL_MECHANISM === 'aws-msk-iam';
  return {
    brokers: fields.KAFKA_BROKERS,
    topicPrefix: fields.KAFKA_TOPIC_PREFIX,
    partitions: fields.KAFKA_PARTITIONS,
    replicationFactor: fields.KAFKA_REPLICATION_FACTOR,
    tls: (fields.KAFKA_TLS ?? needsTls) ? { ca, cert, key } : undefined,
    sasl: saslSettings(fields, fields.KAFKA_BROKERS),
  };
}
