import { createHash } from 'node:crypto';
import { MEGABYTE } from '@crowsnest/contracts';
import { LRUCache } from 'lru-cache';
import type { Catalog } from './catalog';
import { itemKey, runAction } from './dynalite';
import { itemPrefix } from './layout';
import { isRefusal, itemBytes, refusal, type Item, type Request } from './protocol';
import type { Stage } from './stage';

const MOST_ACTIONS = 100;
const MOST_BYTES = 4 * MEGABYTE;
const TOKEN_LIFE_MS = 10 * 60_000;

/** A check runs as a delete whose effect is thrown away. */
const OPERATIONS = { Put: 'PutItem', Update: 'UpdateItem', Delete: 'DeleteItem', ConditionCheck: 'DeleteItem' };
type Kind = keyof typeof OPERATIONS;

interface ActionRequest extends Request {
  TableName: string;
  Item?: Item;
  Key?: Item;
  ExpressionAttributeValues?: Item;
  ReturnValuesOnConditionCheckFailure?: string;
}

interface Reason {
  Code: 'None' | 'ConditionalCheckFailed';
  Item?: Item;
}

/** `TransactWriteItems`, which dynalite lacks. */
export class Transactions {
  // Memory is enough: a client that retries lives and dies with this process.
  private readonly committed = new LRUCache<string, string>({ max: 10_000, ttl: TOKEN_LIFE_MS });

  constructor(private readonly catalog: Catalog) {}

  /** Throws unless every action holds, and the caller then drops the stage. */
  async run(stage: Stage, request: Request, body: Uint8Array): Promise<object> {
    const token = request.ClientRequestToken as string | undefined;
    const digest = createHash('sha1').update(body).digest('base64');
    const earlier = token && this.committed.get(token);
    if (earlier === digest) return {};
    if (earlier) throw refusal('IdempotentParameterMismatchException', 'The token was used for another request');

    const actions = ((request.TransactItems ?? []) as Partial<Record<Kind, ActionRequest>>[]).flatMap(
      (action) => Object.entries(action) as [Kind, ActionRequest][],
    );
    checkLimits(actions, body.length);

    const reasons: Reason[] = [];
    const touched = new Set<string>();
    for (const [kind, action] of actions) {
      const holds = await attempt(kind === 'ConditionCheck' ? stage.overlay() : stage, OPERATIONS[kind], action);
      // Only now is the key known to be valid.
      const key = this.keyOf(action);
      if (touched.has(key)) throw invalid('Transaction request cannot include multiple operations on one item');
      touched.add(key);

      const wantsItem = action.ReturnValuesOnConditionCheckFailure === 'ALL_OLD';
      reasons.push(
        holds
          ? { Code: 'None' }
          : { Code: 'ConditionalCheckFailed', Item: wantsItem ? stage.readItem(key) : undefined },
      );
    }
    if (reasons.some(({ Code }) => Code !== 'None')) {
      const message = `Transaction cancelled [${reasons.map(({ Code }) => Code).join(', ')}]`;
      throw refusal('TransactionCanceledException', message, { CancellationReasons: reasons });
    }
    if (token) this.committed.set(token, digest);
    return {};
  }

  /** After a failed write to disk, a retry must not be taken for a repeat. */
  forgetTokens(): void {
    this.committed.clear();
  }

  private keyOf({ TableName, Item, Key }: ActionRequest): string {
    return itemPrefix(TableName) + itemKey(Item ?? Key ?? {}, this.catalog.get(TableName));
  }
}

function checkLimits(actions: [Kind, ActionRequest][], bodyBytes: number): void {
  if (actions.length < 1 || actions.length > MOST_ACTIONS) {
    throw invalid(`TransactItems must have a length between 1 and ${MOST_ACTIONS}`);
  }
  if (bodyBytes <= MOST_BYTES) return;
  const bytes = actions
    .flatMap(([, { Item, Key, ExpressionAttributeValues }]) => [Item ?? Key, ExpressionAttributeValues])
    .reduce((total, item) => total + itemBytes(item ?? {}), 0);
  if (bytes > MOST_BYTES) throw invalid('Transaction request cannot be larger than 4 MB');
}

async function attempt(stage: Stage, operation: string, action: Request): Promise<boolean> {
  try {
    await runAction(stage, operation, action);
    return true;
  } catch (error) {
    if (isRefusal(error) && error.body.__type.endsWith('#ConditionalCheckFailedException')) return false;
    throw error;
  }
}

function invalid(message: string): Error {
  return refusal('ValidationException', message);
}
