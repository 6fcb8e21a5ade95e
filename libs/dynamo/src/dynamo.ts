import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import type { Binding } from '@crowsnest/entities';
import { messageOf, UnavailableError, withDeadline } from '@crowsnest/flow';
import type { DynamoSettings } from '@crowsnest/settings';

/** Answers about the request itself. Every other error says only that the store cannot serve it now. */
const VERDICTS = new Set([
  'ConditionalCheckFailedException',
  'TransactionCanceledException',
  'IdempotentParameterMismatchException',
  'ResourceInUseException',
  'ValidationException',
]);

/** Every request starts with a read, so this is how long a silent store holds one up. Writes may be large, and get longer. */
const READ_DEADLINE_MS = 7_000;
const READS = /^(GetItem|BatchGetItem|Query)Command$/;

const DUMMY_CREDENTIALS = { accessKeyId: 'crowsnest', secretAccessKey: 'crowsnest' };

export function errorName(error: unknown): string | undefined {
  return (error as Partial<Error> | undefined)?.name;
}

/** A connection to one DynamoDB, embedded or not. */
export class Dynamo implements Binding {
  readonly client: DynamoDBClient;
  readonly documentClient: DynamoDBDocumentClient;

  private constructor(
    config: DynamoDBClientConfig,
    readonly tablePrefix: string,
  ) {
    // The pinned SDK works on Node 20; its notice is about releases to come.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
    this.client = new DynamoDBClient({ defaultsMode: 'standard', ...config });
    this.client.middlewareStack.add(
      (next) => (request) =>
        next(request).catch((error: unknown) => {
          if (VERDICTS.has(errorName(error) ?? '')) throw error;
          throw new UnavailableError(`DynamoDB is unavailable: ${messageOf(error)}`, { cause: error });
        }),
      { step: 'initialize' },
    );
    this.documentClient = DynamoDBDocumentClient.from(this.client, {
      marshallOptions: { removeUndefinedValues: true },
    });
  }

  static remote({ endpoint, region }: NonNullable<DynamoSettings['remote']>, tablePrefix: string): Dynamo {
    // Without these, the SDK would ask the instance metadata service for credentials that a local engine ignores.
    const needsNoCredentials =
      endpoint !== undefined &&
      !/\.(amazonaws\.com(\.cn)?|api\.aws)$/.test(new URL(endpoint).hostname) &&
      !process.env.AWS_ACCESS_KEY_ID &&
      !process.env.AWS_PROFILE;
    const dynamo = new Dynamo(
      {
        endpoint,
        region,
        credentials: needsNoCredentials ? DUMMY_CREDENTIALS : undefined,
        requestHandler: { connectionTimeout: 2_000, requestTimeout: 10_000, throwOnRequestTimeout: true },
      },
      tablePrefix,
    );
    dynamo.client.middlewareStack.add(
      (next, { commandName = '' }) =>
        (request) =>
          READS.test(commandName) ? withDeadline(next(request), READ_DEADLINE_MS, 'DynamoDB') : next(request),
      { step: 'initialize', priority: 'high' },
    );
    return dynamo;
  }

  static inProcess(engine: { handle: (request: never) => Promise<unknown> }, tablePrefix: string): Dynamo {
    return new Dynamo(
      {
        // Never dialled. These keep the SDK from reading the machine's own AWS settings.
        endpoint: 'http://embedded.invalid',
        region: 'embedded',
        useFipsEndpoint: false,
        useDualstackEndpoint: false,
        credentials: DUMMY_CREDENTIALS,
        signer: { sign: (request) => Promise.resolve(request) },
        requestHandler: engine,
      },
      tablePrefix,
    );
  }

  close(): void {
    this.client.destroy();
  }
}
