import { z } from 'zod';
import { caseInsensitiveEnum, fileContents, flag, list, wholeNumber } from './fields';

const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export interface KafkaSettings {
  readonly brokers: string[];
  readonly topicPrefix: string;
  readonly partitions: number;
  /** If this is unset, the broker's default is used. */
  readonly replicationFactor?: number;
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly sasl?: {
    readonly mechanism: (typeof SASL_MECHANISMS)[number];
    readonly username: string;
    readonly password: string;
  };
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
  KAFKA_SASL_MECHANISM: caseInsensitiveEnum(SASL_MECHANISMS).default('plain'),
  KAFKA_SASL_USERNAME: z.string().optional(),
  KAFKA_SASL_PASSWORD: z.string().optional(),
});

/** In each pair, the first setting requires the second. */
export const KAFKA_DEPENDENCIES = [
  ['KAFKA_SASL_MECHANISM', 'KAFKA_SASL_USERNAME'],
  ['KAFKA_SASL_USERNAME', 'KAFKA_SASL_PASSWORD'],
  ['KAFKA_SASL_PASSWORD', 'KAFKA_SASL_USERNAME'],
  ['KAFKA_TLS_CERT_FILE', 'KAFKA_TLS_KEY_FILE'],
  ['KAFKA_TLS_KEY_FILE', 'KAFKA_TLS_CERT_FILE'],
] as const;

export function kafkaSettings(fields: z.infer<typeof kafkaFields>): KafkaSettings | undefined {
  if (!fields.KAFKA_BROKERS) return undefined;
  const { KAFKA_TLS_CA_FILE: ca, KAFKA_TLS_CERT_FILE: cert, KAFKA_TLS_KEY_FILE: key } = fields;
  const { KAFKA_SASL_MECHANISM: mechanism, KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = fields;
  return {
    brokers: fields.KAFKA_BROKERS,
    topicPrefix: fields.KAFKA_TOPIC_PREFIX,
    partitions: fields.KAFKA_PARTITIONS,
    replicationFactor: fields.KAFKA_REPLICATION_FACTOR,
    tls: (fields.KAFKA_TLS ?? Boolean(ca ?? cert)) ? { ca, cert, key } : undefined,
    sasl: username && password ? { mechanism, username, password } : undefined,
  };
}
