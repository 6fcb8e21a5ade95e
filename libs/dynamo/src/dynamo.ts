import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import type { DynamoConnection } from '@crowsnest/entities';
import type { DynamoSettings } from '@crowsnest/settings';
import { withTimeout } from '@crowsnest/utils';
import { classifyError } from './classify-error';
import { inProcessTransport, type InProcessEngine } from './in-process';
import { getOperation, type Transport } from './transport';

/**
 * Every API request starts with a read, so this bounds its wait for a store that does not answer. Writes get longer.
 */
const READ_TIMEOUT_MS = 7_000;
const READ_OPERATIONS = new Set(['GetItem', 'BatchGetItem', 'Query']);

const DUMMY_CREDENTIALS = { accessKeyId: 'crowsnest', secretAccessKey: 'crowsnest' };

/** A connection to one DynamoDB, embedded or not. */
export class Dynamo implements DynamoConnection {
  readonly client: DynamoDBClient;
  readonly documentClient: DynamoDBDocumentClient;
  /** Sends every command of both clients. Tests and benchmarks wrap it. */
  transport: Transport;

  private constructor(
    config: DynamoDBClientConfig,
    createTransport: (sdk: Transport) => Transport,
    readonly tablePrefix: string,
  ) {
    // The pinned SDK works on Node 20; its warning is about future SDK releases.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
    const client = new DynamoDBClient({ defaultsMode: 'standard', ...config });
    const documentClient = DynamoDBDocumentClient.from(client, { marshallOptions: { removeUndefinedValues: true } });
    this.transport = createTransport(client.send.bind(client) as Transport);
    const send: Transport = (command) =>
      this.transport(command).catch((error: unknown) => {
        throw classifyError(error, command);
      });
    this.client = Object.assign(client, { send });
    this.documentClient = Object.assign(documentClient, { send });
  }

  static remote({ endpoint, region }: NonNullable<DynamoSettings['remote']>, tablePrefix: string): Dynamo {
    // Without dummy credentials, the SDK would ask the instance metadata service for credentials that a local engine
    // ignores.
    const needsNoCredentials =
      endpoint !== undefined &&
      !/\.(amazonaws\.com(\.cn)?|api\.aws)$/.test(new URL(endpoint).hostname) &&
      !process.env.AWS_ACCESS_KEY_ID &&
      !process.env.AWS_PROFILE;
    const config = {
      endpoint,
      region,
      credentials: needsNoCredentials ? DUMMY_CREDENTIALS : undefined,
      requestHandler: { connectionTimeout: 2_000, requestTimeout: 10_000, throwOnRequestTimeout: true },
    };
    return new Dynamo(config, withReadTimeout, tablePrefix);
  }

  static inProcess(engine: InProcessEngine, tablePrefix: string): Dynamo {
    return new Dynamo({}, () => inProcessTransport(engine), tablePrefix);
  }

  close(): void {
    this.client.destroy();
  }
}

function withReadTimeout(send: Transport): Transport {
  return (command) =>
    READ_OPERATIONS.has(getOperation(command))
      ? withTimeout(send(command), READ_TIMEOUT_MS, 'DynamoDB')
      : send(command);
}
