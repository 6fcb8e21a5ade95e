/**
 * `TransactWriteItems`, which dynalite lacks. It needs no `ClientRequestToken`, because a response cannot be lost
 * within one process.
 */
import { MEGABYTE } from '@crowsnest/contracts';
import { errorName } from '@crowsnest/utils';
import type { Catalog } from './catalog';
import { itemKey, runAction, toSdkError } from './dynalite';
import { itemPrefix } from './layout';
import { dynamoError, itemBytes, type Item, type Request } from './protocol';
import type { StagingArea } from './staging-area';

const MAX_ACTIONS = 100;
const MAX_BYTES = 4 * MEGABYTE;

/** A condition check runs as a delete whose effect is discarded. */
const OPERATIONS = { Put: 'PutItem', Update: 'UpdateItem', Delete: 'DeleteItem', ConditionCheck: 'DeleteItem' };
type Kind = keyof typeof OPERATIONS;

interface ActionRequest extends Request {
  TableName: string;
  Item?: Item;
  Key?: Item;
  ReturnValuesOnConditionCheckFailure?: string;
}

interface Reason {
  Code: 'None' | 'ConditionalCheckFailed';
  Item?: Item;
}

/** Throws if any action fails. The caller must then discard the staging area, so each transaction needs its own. */
export async function transact(staging: StagingArea, catalog: Catalog, request: Request): Promise<object> {
  const actions = ((request.TransactItems ?? []) as Partial<Record<Kind, ActionRequest>>[]).flatMap(
    (action) => Object.entries(action) as [Kind, ActionRequest][],
  );
  if (actions.length < 1 || actions.length > MAX_ACTIONS) {
    throw validationError(`TransactItems must have a length between 1 and ${MAX_ACTIONS}`);
  }

  const reasons: Reason[] = [];
  const touched = new Set<string>();
  for (const [kind, action] of actions) {
    const conditionHolds = await tryAction(
      kind === 'ConditionCheck' ? staging.overlay() : staging,
      OPERATIONS[kind],
      action,
    );
    // Only now is the key known to be valid.
    const { TableName, Item, Key } = action;
    const key = itemPrefix(TableName) + itemKey(Item ?? Key ?? {}, catalog.get(TableName));
    if (touched.has(key)) throw validationError('Transaction request cannot include multiple operations on one item');
    touched.add(key);

    const wantsItem = action.ReturnValuesOnConditionCheckFailure === 'ALL_OLD';
    reasons.push(
      conditionHolds
        ? { Code: 'None' }
        : { Code: 'ConditionalCheckFailed', Item: wantsItem ? staging.readItem(key)?.item : undefined },
    );
  }
  if (isTooLarge(staging)) throw validationError('Transaction request cannot be larger than 4 MB');
  if (reasons.some(({ Code }) => Code !== 'None')) {
    const message = `Transaction cancelled [${reasons.map(({ Code }) => Code).join(', ')}]`;
    throw dynamoError('TransactionCanceledException', message, { CancellationReasons: reasons });
  }
  return {};
}

function isTooLarge(staging: StagingArea): boolean {
  const written = [...staging.items.values()].filter((stored) => stored !== undefined);
  // No character takes more than three bytes, so most transactions need no counting.
  if (written.reduce((total, { length }) => total + 3 * length, 0) <= MAX_BYTES) return false;
  return written.reduce((total, { item }) => total + itemBytes(item), 0) > MAX_BYTES;
}

function tryAction(staging: StagingArea, operation: string, action: Request): Promise<boolean> {
  return runAction(staging, operation, action).then(
    () => true,
    (error: unknown) => {
      if (errorName(toSdkError(error)) === 'ConditionalCheckFailedException') return false;
      throw error;
    },
  );
}

function validationError(message: string): Error {
  return dynamoError('ValidationException', message);
}
