import * as z from 'zod';
import type { Environment } from './env-file';
import { awsRegion, caseInsensitiveEnum, findMissingDependencies, list } from './fields';

const PASSWORD_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export interface OAuthSettings {
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string;
  /** These are sent to the broker with the token. */
  readonly extensions?: Readonly<Record<string, string>>;
}

export type SaslSettings =
  | { readonly mechanism: (typeof PASSWORD_MECHANISMS)[number]; readonly username: string; readonly password: string }
  | ({ readonly mechanism: 'oauthbearer' } & OAuthSettings)
  | { readonly mechanism: 'aws-msk-iam'; readonly region: string };

/** RFC 7628 allows only letters in a name, and reserves `auth`. */
const EXTENSION = /^(?!auth=)([A-Za-z]+)=([\x20-\x7e]+)$/;

export const saslFields = z.object({
  KAFKA_SASL_MECHANISM: caseInsensitiveEnum([...PASSWORD_MECHANISMS, 'oauthbearer', 'aws-msk-iam']).default('plain'),
  KAFKA_SASL_USERNAME: z.string().optional(),
  KAFKA_SASL_PASSWORD: z.string().optional(),
  // This is not a `webUrl`, because some providers need the slash at the end.
  KAFKA_SASL_OAUTH_TOKEN_URL: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'must not contain a user name or password')
    .optional(),
  KAFKA_SASL_OAUTH_CLIENT_ID: z.string().optional(),
  KAFKA_SASL_OAUTH_CLIENT_SECRET: z.string().optional(),
  KAFKA_SASL_OAUTH_SCOPE: z.string().optional(),
  KAFKA_SASL_OAUTH_EXTENSIONS: list
    .refine((pairs) => pairs.every((pair) => EXTENSION.test(pair)), {
      error: 'must be comma-separated name=value pairs, where a name has only letters and is not "auth"',
    })
    .transform((pairs) => Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2) as [string, string])))
    .optional(),
  KAFKA_SASL_AWS_REGION: awsRegion.optional(),
});

const PASSWORD_SETTINGS = ['KAFKA_SASL_USERNAME', 'KAFKA_SASL_PASSWORD'] as const;
const REQUIRED_OAUTH_SETTINGS = [
  'KAFKA_SASL_OAUTH_TOKEN_URL',
  'KAFKA_SASL_OAUTH_CLIENT_ID',
  'KAFKA_SASL_OAUTH_CLIENT_SECRET',
];
const OAUTH_SETTINGS = [...REQUIRED_OAUTH_SETTINGS, 'KAFKA_SASL_OAUTH_SCOPE', 'KAFKA_SASL_OAUTH_EXTENSIONS'];

/** Returns an error for each setting that the mechanism needs and lacks, or has and would ignore. */
export function findSaslErrors(given: Environment): string[] {
  const mechanism = given.KAFKA_SASL_MECHANISM?.toLowerCase();
  const required = (name: string): string => `${name} is required with KAFKA_SASL_MECHANISM=${mechanism}`;
  const onlyWith = (mechanisms: readonly string[], names: readonly string[]): string[] =>
    names
      .filter((name) => given[name] && !mechanisms.includes(mechanism ?? 'plain'))
      .map((name) => `${name} is used only if KAFKA_SASL_MECHANISM is ${mechanisms.join(' or ')}`);
  const unused = [
    ...onlyWith(PASSWORD_MECHANISMS, PASSWORD_SETTINGS),
    ...onlyWith(['oauthbearer'], OAUTH_SETTINGS),
    ...onlyWith(['aws-msk-iam'], ['KAFKA_SASL_AWS_REGION']),
  ];
  if (mechanism === 'oauthbearer')
    return [...REQUIRED_OAUTH_SETTINGS.filter((name) => !given[name]).map(required), ...unused];
  if (mechanism === 'aws-msk-iam') {
    const hasRegion = given.KAFKA_SASL_AWS_REGION ?? findMskRegion(given.KAFKA_BROKERS ?? '');
    return hasRegion ? unused : [required('KAFKA_SASL_AWS_REGION'), ...unused];
  }
  const [username, password] = PASSWORD_SETTINGS;
  const dependencies = [
    ['KAFKA_SASL_MECHANISM', username],
    [username, password],
    [password, username],
  ] as const;
  return [...findMissingDependencies(dependencies, given), ...unused];
}

/** The fields must have passed `findSaslErrors`. */
export function saslSettings(fields: z.infer<typeof saslFields>, brokers: readonly string[]): SaslSettings | undefined {
  const { KAFKA_SASL_MECHANISM: mechanism, KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = fields;
  if (mechanism === 'aws-msk-iam') {
    const region = fields.KAFKA_SASL_AWS_REGION ?? findMskRegion(brokers.join());
    return region ? { mechanism, region } : undefined;
  }
  if (mechanism === 'oauthbearer') {
    const {
      KAFKA_SASL_OAUTH_TOKEN_URL: tokenUrl,
      KAFKA_SASL_OAUTH_CLIENT_ID: clientId,
      KAFKA_SASL_OAUTH_CLIENT_SECRET: clientSecret,
      KAFKA_SASL_OAUTH_SCOPE: scope,
      KAFKA_SASL_OAUTH_EXTENSIONS: extensions,
    } = fields;
    return tokenUrl && clientId && clientSecret
      ? { mechanism, tokenUrl, clientId, clientSecret, scope, extensions }
      : undefined;
  }
  return username && password ? { mechanism, username, password } : undefined;
}

/** Reads the region from a broker's name, such as `boot-x.c1.kafka-serverless.eu-west-1.amazonaws.com`. */
function findMskRegion(brokers: string): string | undefined {
  return /\.kafka(?:-serverless)?\.([a-z\d-]+)\.amazonaws\.com\b/.exec(brokers)?.[1];
}
