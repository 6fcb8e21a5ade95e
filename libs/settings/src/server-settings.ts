import { MEGABYTE, SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import { z } from 'zod';
import type { Environment } from './env-file';
import {
  flag,
  locationFields,
  parseEnvironment,
  token,
  findMissingDependencies,
  webUrl,
  wholeNumber,
  caseInsensitiveEnum,
} from './fields';
import { GITHUB_DEPENDENCIES, githubFields, githubSettings, type GithubSettings } from './github-settings';
import { ingestFields, ingestSettings, type IngestSettings } from './ingest-settings';
import { KAFKA_DEPENDENCIES, kafkaFields, kafkaSettings, type KafkaSettings } from './kafka-settings';
import { momentumFields, momentumSettings, type MomentumSettings } from './momentum-settings';
import { trustedProxies } from './proxy-settings';

export type BackendName = Exclude<ServiceName, 'gateway'>;

export interface DynamoSettings {
  /** Unset means the embedded engine. */
  readonly remote?: { readonly endpoint?: string; readonly region: string };
  readonly tablePrefix: string;
  readonly createTables: boolean;
}

export interface Settings {
  readonly host: string;
  readonly port: number;
  readonly publicUrl?: string;
  readonly dataDir: string;
  readonly logLevel: string;
  /** Unset means text on a terminal, and JSON elsewhere. */
  readonly logFormat?: 'json' | 'text';
  readonly metricsToken?: string;
  readonly exportsTraces: boolean;
  readonly maxBacklog: number;
  readonly minFreeBytes: number;
  readonly requestTimeoutMs: number;
  /** Only `up --demo` sets it. */
  readonly isDemo: boolean;
  readonly adminTokens: readonly string[];
  readonly internalSecret?: string;

  readonly requestsPerMinute: number;
  readonly trustedProxies: readonly string[];
  readonly backendUrls: Readonly<Record<BackendName, string | undefined>>;
  /** Unset means the embedded log. */
  readonly kafka?: KafkaSettings;
  readonly dynamo: DynamoSettings;
  readonly github: GithubSettings;
  readonly mail: { readonly smtpUrl?: string; readonly from?: string };
  readonly ingest: IngestSettings;
  readonly momentum: MomentumSettings;
}

const fields = kafkaFields.extend({
  ...locationFields,
  ...githubFields.shape,
  ...ingestFields.shape,
  ...momentumFields.shape,
  CROWSNEST_PUBLIC_URL: webUrl.optional(),
  CROWSNEST_LOG_LEVEL: caseInsensitiveEnum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  CROWSNEST_LOG_FORMAT: caseInsensitiveEnum(['json', 'text']).optional(),
  CROWSNEST_METRICS_TOKEN: token.optional(),
  // OpenTelemetry's exporter reads these itself.
  OTEL_EXPORTER_OTLP_ENDPOINT: webUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: webUrl.optional(),
  CROWSNEST_MAX_BACKLOG: wholeNumber(1, 1_000_000_000).default(500_000),
  CROWSNEST_MIN_FREE_MB: wholeNumber(0, 1_000_000_000).default(100),
  CROWSNEST_REQUEST_SECONDS: wholeNumber(1, 86_400).default(120),
  CROWSNEST_INTERNAL_SECRET: z.string().optional(),

  CROWSNEST_RATE_LIMIT: wholeNumber(0, 1_000_000_000).default(600_000),
  CROWSNEST_TRUSTED_PROXIES: trustedProxies,
  CROWSNEST_INGEST_URL: webUrl.optional(),
  CROWSNEST_TICKETS_URL: webUrl.optional(),
  CROWSNEST_CONTENT_URL: webUrl.optional(),
  CROWSNEST_MOMENTUM_URL: webUrl.optional(),
  CROWSNEST_NOTIFIER_URL: webUrl.optional(),
  CROWSNEST_SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must be an smtp:// or smtps:// URL' }).optional(),
  CROWSNEST_MAIL_FROM: z.string().optional(),
  DYNAMODB_ENDPOINT: webUrl.optional(),
  DYNAMODB_REGION: z
    .string()
    .regex(/^[a-z][a-z\d-]*$/, 'must be a region such as eu-west-1')
    .optional(),
  DYNAMODB_TABLE_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,200}$/, 'must be letters, digits, dots, hyphens and underscores')
    .default(''),
  DYNAMODB_CREATE_TABLES: flag.default(true),
});

/** Reads the settings for `up`, or with a service's name for that service alone. */
export function readSettings(environment: Environment, standaloneService?: ServiceName): Settings {
  const read = parseEnvironment(fields, environment, (given) => [
    ...findMissingDependencies([...KAFKA_DEPENDENCIES, ...GITHUB_DEPENDENCIES], given),
    ...(standaloneService ? findStandaloneErrors(standaloneService, given) : []),
  ]);
  const { DYNAMODB_ENDPOINT: endpoint, DYNAMODB_REGION: region } = read;
  return {
    host: read.HOST,
    port: read.PORT,
    publicUrl: read.CROWSNEST_PUBLIC_URL,
    dataDir: read.CROWSNEST_DATA_DIR,
    logLevel: read.CROWSNEST_LOG_LEVEL,
    logFormat: read.CROWSNEST_LOG_FORMAT,
    metricsToken: read.CROWSNEST_METRICS_TOKEN,
    exportsTraces: Boolean(read.OTEL_EXPORTER_OTLP_ENDPOINT ?? read.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT),
    maxBacklog: read.CROWSNEST_MAX_BACKLOG,
    minFreeBytes: read.CROWSNEST_MIN_FREE_MB * MEGABYTE,
    requestTimeoutMs: read.CROWSNEST_REQUEST_SECONDS * 1000,
    isDemo: false,
    adminTokens: read.CROWSNEST_ADMIN_TOKEN ? [read.CROWSNEST_ADMIN_TOKEN] : [],
    internalSecret: read.CROWSNEST_INTERNAL_SECRET,

    requestsPerMinute: read.CROWSNEST_RATE_LIMIT,
    trustedProxies: read.CROWSNEST_TRUSTED_PROXIES,
    backendUrls: {
      ingest: read.CROWSNEST_INGEST_URL,
      tickets: read.CROWSNEST_TICKETS_URL,
      content: read.CROWSNEST_CONTENT_URL,
      momentum: read.CROWSNEST_MOMENTUM_URL,
      notifier: read.CROWSNEST_NOTIFIER_URL,
    },
    kafka: kafkaSettings(read),
    github: githubSettings(read),
    mail: { smtpUrl: read.CROWSNEST_SMTP_URL, from: read.CROWSNEST_MAIL_FROM },
    ingest: ingestSettings(read),
    momentum: momentumSettings(read),
    dynamo: {
      // Momentum never calls DynamoDB, and alone it must not open the embedded one.
      remote: (endpoint ?? region ?? standaloneService) ? { endpoint, region: region ?? 'us-east-1' } : undefined,
      tablePrefix: read.DYNAMODB_TABLE_PREFIX,
      createTables: read.DYNAMODB_CREATE_TABLES,
    },
  };
}

export function readTablePrefix(environment: Environment): string {
  return parseEnvironment(fields.pick({ DYNAMODB_TABLE_PREFIX: true }), environment).DYNAMODB_TABLE_PREFIX;
}

function findStandaloneErrors(service: ServiceName, given: Environment): string[] {
  const oneProcessOnly = 'is required with `serve`: the embedded engines serve one process, under `up`';
  const backends = SERVICE_NAMES.filter((name) => name !== 'gateway');
  const gatewaySettings = ['CROWSNEST_ADMIN_TOKEN', ...backends.map((name) => `CROWSNEST_${name.toUpperCase()}_URL`)];
  const store = service === 'momentum' ? ['DATABASE_URL'] : ['DYNAMODB_ENDPOINT', 'DYNAMODB_REGION'];
  return [
    ...(given.KAFKA_BROKERS ? [] : [`KAFKA_BROKERS ${oneProcessOnly}`]),
    ...(store.some((name) => given[name]) ? [] : [`${store.join(' or ')} ${oneProcessOnly}`]),
    ...['CROWSNEST_INTERNAL_SECRET', ...(service === 'gateway' ? gatewaySettings : [])]
      .filter((name) => !given[name])
      .map((name) => `${name} is required with \`serve ${service}\``),
  ];
}
