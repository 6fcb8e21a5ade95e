import { MEGABYTE, OPTIONAL_SERVICES, SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import type { Keyring } from '@crowsnest/encryption';
import { HOUR_MS } from '@crowsnest/utils';
import * as z from 'zod';
import { encryptionFields } from './encryption-settings';
import type { Environment } from './env-file';
import {
  awsRegion,
  caseInsensitiveEnum,
  findMissingDependencies,
  flag,
  list,
  locationFields,
  parseEnvironment,
  token,
  webUrl,
  wholeNumber,
} from './fields';
import { GITHUB_DEPENDENCIES, githubFields, githubSettings, type GithubSettings } from './github-settings';
import { ingestFields, ingestSettings, type IngestSettings } from './ingest-settings';
import { findKafkaErrors, kafkaFields, kafkaSettings, type KafkaSettings } from './kafka-settings';
import { momentumFields, momentumSettings, type MomentumSettings } from './momentum-settings';
import { findOidcErrors, oidcFields, oidcSettings, type OidcSettings } from './oidc-settings';
import { trustedProxies } from './proxy-settings';
import type { TlsSettings } from './tls-settings';

export type BackendName = Exclude<ServiceName, 'gateway'>;

export interface DynamoSettings {
  /** If this is unset, the embedded engine is used. */
  readonly remote?: { readonly endpoint?: string; readonly region: string };
  readonly tablePrefix: string;
  readonly createTables: boolean;
}

export interface Settings {
  readonly host: string;
  readonly port: number;
  readonly publicUrl?: string;
  /** If this is set, the gateway serves HTTPS. It comes from `readTlsSettings`. */
  readonly tls?: TlsSettings;
  readonly dataDir: string;
  /** It has no keys if secrets are stored unencrypted. */
  readonly keyring: Keyring;
  readonly logLevel: string;
  /** The default is text on a terminal, and JSON elsewhere. */
  readonly logFormat?: 'json' | 'text';
  readonly metricsToken?: string;
  readonly exportsTraces: boolean;
  readonly maxBacklog: number;
  readonly minFreeBytes: number;
  /** The memory for large request bodies. */
  readonly maxInFlightBytes: number;
  readonly requestTimeoutMs: number;
  /** Only `up --demo` sets it. */
  readonly isDemo: boolean;
  readonly adminTokens: readonly string[];
  readonly internalSecret?: string;

  readonly requestsPerMinute: number;
  readonly trustedProxies: readonly string[];
  readonly oidc?: OidcSettings;
  readonly maxTokenDays?: number;
  readonly limitsEditsToTeams: boolean;
  /** Patterns of the hosts and mail domains that a team's maintainers may send to. */
  readonly teamChannelHosts: readonly string[];
  readonly backendUrls: Readonly<Record<BackendName, string | undefined>>;
  /** If this is unset, the embedded log is used. */
  readonly kafka?: KafkaSettings;
  readonly dynamo: DynamoSettings;
  readonly github: GithubSettings;
  readonly gitlab: { readonly url: string; readonly token?: string };
  readonly mail: { readonly smtpUrl?: string; readonly from?: string };
  /** A cause opens when this many repositories share a signature within this time. */
  readonly causes: { readonly minRepos: number; readonly windowMs: number };
  readonly ingest: IngestSettings;
  readonly momentum: MomentumSettings;
}

const serverFields = kafkaFields.extend({
  ...locationFields,
  ...encryptionFields.shape,
  ...githubFields.shape,
  ...ingestFields.shape,
  ...momentumFields.shape,
  ...oidcFields.shape,
  CROWSNEST_PUBLIC_URL: webUrl.optional(),
  CROWSNEST_LOG_LEVEL: caseInsensitiveEnum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  CROWSNEST_LOG_FORMAT: caseInsensitiveEnum(['json', 'text']).optional(),
  CROWSNEST_METRICS_TOKEN: token.optional(),
  // OpenTelemetry's exporter reads these itself.
  OTEL_EXPORTER_OTLP_ENDPOINT: webUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: webUrl.optional(),
  CROWSNEST_MAX_BACKLOG: wholeNumber(1, 1_000_000_000).default(500_000),
  // Anonymous requests get half of this, which must hold the largest webhook.
  CROWSNEST_MAX_IN_FLIGHT_MB: wholeNumber(50, 1_000_000).default(110),
  CROWSNEST_MIN_FREE_MB: wholeNumber(0, 1_000_000_000).default(100),
  CROWSNEST_REQUEST_SECONDS: wholeNumber(1, 86_400).default(120),
  CROWSNEST_INTERNAL_SECRET: z.string().optional(),

  CROWSNEST_RATE_LIMIT: wholeNumber(0, 1_000_000_000).default(600_000),
  CROWSNEST_TRUSTED_PROXIES: trustedProxies,
  CROWSNEST_TOKEN_MAX_DAYS: wholeNumber(1, 36_500).optional(),
  CROWSNEST_TEAM_ONLY_EDITS: flag.default(false),
  CROWSNEST_TEAM_CHANNEL_HOSTS: list
    .refine(
      (hosts) => hosts.every((host) => /^([\w*.-]+|\[[\da-f:]+])(:\d+)?$/i.test(host)),
      'must be hosts such as hooks.slack.com or *.example.com, with commas',
    )
    .default([]),
  CROWSNEST_INGEST_URL: webUrl.optional(),
  CROWSNEST_TICKETS_URL: webUrl.optional(),
  CROWSNEST_CONTENT_URL: webUrl.optional(),
  CROWSNEST_MOMENTUM_URL: webUrl.optional(),
  CROWSNEST_NOTIFIER_URL: webUrl.optional(),
  CROWSNEST_DIAGNOSIS_URL: webUrl.optional(),
  CROWSNEST_SEARCH_URL: webUrl.optional(),
  CROWSNEST_CAUSE_REPOS: wholeNumber(2, 100).default(3),
  CROWSNEST_CAUSE_HOURS: wholeNumber(1, 168).default(6),
  GITLAB_URL: webUrl.default('https://gitlab.com'),
  GITLAB_TOKEN: token.optional(),
  CROWSNEST_SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must be an smtp:// or smtps:// URL' }).optional(),
  CROWSNEST_MAIL_FROM: z.string().optional(),
  DYNAMODB_ENDPOINT: webUrl.optional(),
  DYNAMODB_REGION: awsRegion.optional(),
  DYNAMODB_TABLE_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,200}$/, 'must be letters, digits, dots, hyphens and underscores')
    .default(''),
  DYNAMODB_CREATE_TABLES: flag.default(true),
});

/** Reads the settings for `up`, or for `serve` if a service is given. */
export function readSettings(environment: Environment, standaloneService?: ServiceName): Settings {
  const fields = parseEnvironment(serverFields, environment, (given) => [
    ...findKafkaErrors(given),
    ...findOidcErrors(given),
    ...findMissingDependencies(GITHUB_DEPENDENCIES, given),
    ...(standaloneService ? findStandaloneErrors(standaloneService, given) : []),
  ]);
  const { DYNAMODB_ENDPOINT: endpoint, DYNAMODB_REGION: region } = fields;
  return {
    host: fields.HOST,
    port: fields.PORT,
    publicUrl: fields.CROWSNEST_PUBLIC_URL,
    dataDir: fields.CROWSNEST_DATA_DIR,
    keyring: fields.CROWSNEST_ENCRYPTION_KEY,
    logLevel: fields.CROWSNEST_LOG_LEVEL,
    logFormat: fields.CROWSNEST_LOG_FORMAT,
    metricsToken: fields.CROWSNEST_METRICS_TOKEN,
    exportsTraces: Boolean(fields.OTEL_EXPORTER_OTLP_ENDPOINT ?? fields.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT),
    maxBacklog: fields.CROWSNEST_MAX_BACKLOG,
    maxInFlightBytes: fields.CROWSNEST_MAX_IN_FLIGHT_MB * MEGABYTE,
    minFreeBytes: fields.CROWSNEST_MIN_FREE_MB * MEGABYTE,
    requestTimeoutMs: fields.CROWSNEST_REQUEST_SECONDS * 1000,
    isDemo: false,
    adminTokens: fields.CROWSNEST_ADMIN_TOKEN ? [fields.CROWSNEST_ADMIN_TOKEN] : [],
    internalSecret: fields.CROWSNEST_INTERNAL_SECRET,

    requestsPerMinute: fields.CROWSNEST_RATE_LIMIT,
    trustedProxies: fields.CROWSNEST_TRUSTED_PROXIES,
    oidc: oidcSettings(fields),
    maxTokenDays: fields.CROWSNEST_TOKEN_MAX_DAYS,
    limitsEditsToTeams: fields.CROWSNEST_TEAM_ONLY_EDITS,
    teamChannelHosts: fields.CROWSNEST_TEAM_CHANNEL_HOSTS,
    backendUrls: {
      ingest: fields.CROWSNEST_INGEST_URL,
      tickets: fields.CROWSNEST_TICKETS_URL,
      content: fields.CROWSNEST_CONTENT_URL,
      momentum: fields.CROWSNEST_MOMENTUM_URL,
      notifier: fields.CROWSNEST_NOTIFIER_URL,
      diagnosis: fields.CROWSNEST_DIAGNOSIS_URL,
      search: fields.CROWSNEST_SEARCH_URL,
    },
    kafka: kafkaSettings(fields),
    github: githubSettings(fields),
    gitlab: { url: fields.GITLAB_URL.replace(/\/api\/v4$/, ''), token: fields.GITLAB_TOKEN },
    mail: { smtpUrl: fields.CROWSNEST_SMTP_URL, from: fields.CROWSNEST_MAIL_FROM },
    causes: { minRepos: fields.CROWSNEST_CAUSE_REPOS, windowMs: fields.CROWSNEST_CAUSE_HOURS * HOUR_MS },
    ingest: ingestSettings(fields),
    momentum: momentumSettings(fields),
    dynamo: {
      // Momentum and search need no DynamoDB settings, but as standalone services they must still not open the embedded engine.
      remote: (endpoint ?? region ?? standaloneService) ? { endpoint, region: region ?? 'us-east-1' } : undefined,
      tablePrefix: fields.DYNAMODB_TABLE_PREFIX,
      createTables: fields.DYNAMODB_CREATE_TABLES,
    },
  };
}

export function readTablePrefix(environment: Environment): string {
  return parseEnvironment(serverFields.pick({ DYNAMODB_TABLE_PREFIX: true }), environment).DYNAMODB_TABLE_PREFIX;
}

function findStandaloneErrors(service: ServiceName, given: Environment): string[] {
  const oneProcessOnly = 'is required with `serve`: the embedded engines serve one process, under `up`';
  const backends = SERVICE_NAMES.filter((name) => name !== 'gateway' && !OPTIONAL_SERVICES.has(name));
  const gatewaySettings = ['CROWSNEST_ADMIN_TOKEN', ...backends.map((name) => `CROWSNEST_${name.toUpperCase()}_URL`)];
  const store =
    service === 'momentum' || service === 'search' ? ['DATABASE_URL'] : ['DYNAMODB_ENDPOINT', 'DYNAMODB_REGION'];
  return [
    ...(given.KAFKA_BROKERS ? [] : [`KAFKA_BROKERS ${oneProcessOnly}`]),
    ...(store.some((name) => given[name]) ? [] : [`${store.join(' or ')} ${oneProcessOnly}`]),
    ...['CROWSNEST_INTERNAL_SECRET', ...(service === 'gateway' ? gatewaySettings : [])]
      .filter((name) => !given[name])
      .map((name) => `${name} is required with \`serve ${service}\``),
  ];
}
