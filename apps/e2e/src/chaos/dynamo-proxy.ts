import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Cleanup } from '@crowsnest/testing';
import { request as sendRequest } from 'undici';
import { GradualTransactions, type Call, type Forward, type Reply } from './gradual-transactions';

export const DYNAMO_FAULTS = [
  'lost replies',
  'throttling',
  'conflicts',
  'unprocessed keys',
  'a lagging index',
  'half-visible transactions',
] as const;
export type DynamoFault = (typeof DYNAMO_FAULTS)[number];

const WRITES = /^(Put|Update|Delete|BatchWrite|TransactWrite)Item/;
const CHANCE = 0.35;

/** A proxy in front of a local DynamoDB that injects the faults which only Amazon's produces. */
export class DynamoProxy {
  /** How often the current fault has been injected. */
  injectedCount = 0;
  url = '';
  private fault?: DynamoFault;
  private readonly transactions: GradualTransactions;
  private readonly indexReplies = new Map<string, Reply>();

  private constructor(
    private readonly endpoint: string,
    private readonly random: () => number,
  ) {
    this.transactions = new GradualTransactions(random, () => this.shouldInject('half-visible transactions', 1));
  }

  static async start(endpoint: string, random: () => number, cleanup: Cleanup): Promise<DynamoProxy> {
    const self = new DynamoProxy(endpoint, random);
    const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
      self.handle(request).then(
        ({ status, body }) =>
          response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(body)),
        () => response.destroy(),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    self.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    cleanup.add(() => server.close().closeAllConnections());
    return self;
  }

  beginFault(fault: DynamoFault): void {
    [this.fault, this.injectedCount] = [fault, 0];
  }

  /** Afterwards no transaction is half committed, so the engine can be killed. */
  async endFault(): Promise<void> {
    this.fault = undefined;
    await this.transactions.idle();
    this.indexReplies.clear();
  }

  /** Throwing closes the connection without a response. */
  private async handle(request: IncomingMessage): Promise<Reply> {
    const json = await text(request);
    const call = JSON.parse(json) as Call;
    const operation = String(request.headers['x-amz-target']).replace(/.*\./, '');
    const send: Forward = (sent, name = operation) => this.send(request, name, sent);
    const forward = (changed = call): Promise<Reply> =>
      WRITES.test(operation) ? this.transactions.write(changed, send) : send(changed);

    if (WRITES.test(operation) && this.shouldInject('lost replies'))
      return forward().then(() => Promise.reject(new Error('lost')));
    if (this.shouldInject('throttling')) return errorReply('ProvisionedThroughputExceededException');
    if (call.TransactItems && this.shouldInject('conflicts')) {
      const CancellationReasons = call.TransactItems.map((_, index) => ({
        Code: index ? 'None' : 'TransactionConflict',
      }));
      return errorReply('TransactionCanceledException', { CancellationReasons });
    }
    if (call.RequestItems && this.shouldInject('unprocessed keys', 0.6)) return processHalf(call, forward);
    if (call.IndexName && this.shouldInject('a lagging index', 1)) {
      // The index keeps returning its first response, minus the latest entry.
      const reply = this.indexReplies.get(json) ?? (await forward());
      this.indexReplies.set(json, reply);
      return { ...reply, body: { ...reply.body, Items: (reply.body as { Items?: unknown[] }).Items?.slice(1) } };
    }
    return forward();
  }

  private shouldInject(fault: DynamoFault, chance = CHANCE): boolean {
    return this.fault === fault && this.random() < chance && ++this.injectedCount > 0;
  }

  private async send(request: IncomingMessage, operation: string, call: Call): Promise<Reply> {
    const headers = Object.entries(request.headers).filter(([name]) =>
      /^(x-amz-|authorization|content-type)/.test(name),
    );
    const response = await sendRequest(this.endpoint, {
      method: 'POST',
      headers: {
        ...Object.fromEntries(headers as [string, string][]),
        'x-amz-target': `DynamoDB_20120810.${operation}`,
      },
      body: JSON.stringify(call),
    });
    return { status: response.statusCode, body: (await response.body.json()) as object };
  }
}

function errorReply(type: string, details: object = {}): Reply {
  return { status: 400, body: { __type: `com.amazonaws.dynamodb.v20120810#${type}`, message: type, ...details } };
}

/** Processes the first half of a batch, and returns the rest as unprocessed. */
async function processHalf({ RequestItems = {} }: Call, forward: (call: Call) => Promise<Reply>): Promise<Reply> {
  const [table = '', work = []] = Object.entries(RequestItems)[0] ?? [];
  const all = Array.isArray(work) ? work : work.Keys;
  const toRequestItems = (list: unknown[]): Call['RequestItems'] => ({
    [table]: Array.isArray(work) ? list : { ...work, Keys: list },
  });
  const half = Math.floor(all.length / 2);
  const reply =
    half > 0 ? await forward({ RequestItems: toRequestItems(all.slice(0, half)) }) : { status: 200, body: {} };
  return {
    ...reply,
    body: {
      ...reply.body,
      [Array.isArray(work) ? 'UnprocessedItems' : 'UnprocessedKeys']: toRequestItems(all.slice(half)),
    },
  };
}
