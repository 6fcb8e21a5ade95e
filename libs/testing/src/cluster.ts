import { randomBytes } from 'node:crypto';
import type { Environment } from '@crowsnest/settings';

/** The real engines that `npm run test:cluster` has started. */
export interface TestCluster {
  readonly dynamoEndpoint: string;
  /** Without a database's name. */
  readonly postgresUrl: string;
  /** Comma-separated, if there are several. */
  readonly broker: string;
  readonly secure: Readonly<
    Record<'saslBroker' | 'mutualBroker' | 'certFile' | 'keyFile' | 'username' | 'password', string>
  >;
  /** A listener that is advertised at `listenPort`, where a test can put a proxy to cut it off. */
  readonly proxied: { readonly listenPort: number; readonly brokerPort: number };
  /** The command of Kafka's own console producer, connected to `broker`. */
  readonly consoleProducer: readonly [string, ...string[]];
}

/** An engine that runs as a local process. */
export interface EngineProcess {
  /** Crashes the engine, unless a gentler signal is given, and waits until it has exited. */
  stop(signal?: NodeJS.Signals): Promise<unknown>;
  /** Starts it again on the same data, and waits until it listens. */
  start(): Promise<void>;
}

export interface EngineProcesses {
  readonly dynamo: EngineProcess;
  readonly postgres: EngineProcess;
  readonly brokers: readonly EngineProcess[];
}

/** `fetch` rejects this port without connecting, so a test that has no fake GitHub cannot reach the real one. */
export const NO_GITHUB = 'http://127.0.0.1:1';

export const onCluster: boolean = Boolean(process.env.TEST_CLUSTER);

export function testCluster(): TestCluster {
  if (!process.env.TEST_CLUSTER) throw new Error('This needs `npm run test:cluster`');
  return JSON.parse(process.env.TEST_CLUSTER) as TestCluster;
}

/**
 * Returns settings with topic, table and database names that are unique to the caller. Empty on the embedded engines.
 */
export function engineEnvironment(): Environment {
  if (!onCluster) return {};
  const { broker, dynamoEndpoint, postgresUrl } = testCluster();
  const prefix = `test-${randomBytes(5).toString('hex')}.`;
  return {
    KAFKA_BROKERS: broker,
    KAFKA_TOPIC_PREFIX: prefix,
    KAFKA_PARTITIONS: '4',
    DATABASE_URL: `${postgresUrl}/${prefix}`,
    DYNAMODB_ENDPOINT: dynamoEndpoint,
    DYNAMODB_REGION: 'us-east-1',
    DYNAMODB_TABLE_PREFIX: prefix,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
  };
}
