import { describe, expect, it } from 'vitest';
import { readSettings } from './server-settings';

const read = (environment) => readSettings({ KAFKA_BROKERS: 'kafka:9092', ...environment }).kafka;
const oauth = {
  KAFKA_SASL_MECHANISM: 'OAUTHBEARER',
  KAFKA_SASL_OAUTH_TOKEN_URL: 'https://login.example/token/',
  KAFKA_SASL_OAUTH_CLIENT_ID: 'crowsnest',
  KAFKA_SASL_OAUTH_CLIENT_SECRET: 'hunter2',
};
const iam = { KAFKA_SASL_MECHANISM: 'aws-msk-iam' };

describe("Kafka's SASL settings", () => {
  it('reads OAuth client credentials', () => {
    const { sasl } = read({
      ...oauth,
      KAFKA_SASL_OAUTH_SCOPE: 'read write',
      KAFKA_SASL_OAUTH_EXTENSIONS: 'logicalCluster=lkc-1, key=a=b',
    });
    expect(sasl).toEqual({
      mechanism: 'oauthbearer',
      tokenUrl: 'https://login.example/token/',
      clientId: 'crowsnest',
      clientSecret: 'hunter2',
      scope: 'read write',
      extensions: { logicalCluster: 'lkc-1', key: 'a=b' },
    });
  });

  it.each([
    [{ KAFKA_BROKERS: 'boot-a1.c2.kafka-serverless.eu-west-1.amazonaws.com:9098' }, 'eu-west-1'],
    [{ KAFKA_BROKERS: 'b-1.main.a1.c2.kafka.us-east-2.amazonaws.com:9098' }, 'us-east-2'],
    [{ KAFKA_SASL_AWS_REGION: 'ap-south-1' }, 'ap-south-1'],
  ])('finds the region for IAM in %j, and turns on TLS', (environment, region) => {
    expect(read({ ...iam, ...environment })).toMatchObject({ tls: {}, sasl: { mechanism: 'aws-msk-iam', region } });
  });

  it.each([
    [
      { KAFKA_SASL_MECHANISM: 'oauthbearer' },
      /TOKEN_URL is required.*CLIENT_ID is required.*CLIENT_SECRET is required/s,
    ],
    [{ ...oauth, KAFKA_SASL_MECHANISM: '' }, /TOKEN_URL is used only if KAFKA_SASL_MECHANISM is oauthbearer/],
    [{ ...oauth, KAFKA_SASL_PASSWORD: 'hunter2' }, /KAFKA_SASL_PASSWORD is used only if/],
    [{ ...oauth, KAFKA_SASL_OAUTH_TOKEN_URL: 'login.example' }, /TOKEN_URL must be an http or https URL/],
    [{ ...oauth, KAFKA_SASL_OAUTH_TOKEN_URL: 'https://me:hunter2@login.example' }, /TOKEN_URL must not contain/],
    [{ ...oauth, KAFKA_SASL_OAUTH_EXTENSIONS: 'logicalCluster' }, /EXTENSIONS must be comma-separated/],
    [{ ...oauth, KAFKA_SASL_OAUTH_EXTENSIONS: 'auth=other' }, /EXTENSIONS must be comma-separated/],
    [{ ...oauth, KAFKA_SASL_OAUTH_EXTENSIONS: 'a=b\u0001c=d' }, /EXTENSIONS must be comma-separated/],
    [iam, /KAFKA_SASL_AWS_REGION is required/],
    [{ KAFKA_SASL_MECHANISM: 'scram-sha-256' }, /KAFKA_SASL_USERNAME is required/],
  ])('refuses %j', (environment, error) => {
    expect(() => read(environment)).toThrow(error);
    expect(() => read(environment)).not.toThrow(/hunter2/);
  });
});
