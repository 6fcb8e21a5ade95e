/**
 * `TransactWriteItems`, which dynalite lacks. It needs no `ClientRequestToken`, because a response cannot be lost
 * within one process.
 */
import { MEGABYTE } from '@crowsnest/contracts';
import { errorName } from '@crowsnest/utils';
import { runAction, toSdkError } from './dynalite';
import { assertValidBatch, getStoredKey, writeItem } from './item-operations';
import { dynamoError, itemBytes, validationError, type Item, type Request, type WriteRequest } from './protocol';
import type { StagingArea } from './staging-area';

const MAX_ACTIONS = 100;
const MAX_BYTES = 4 * MEGABYTE;

type Kind = 'Put' | 'Update' | 'Delete' | 'ConditionCheck';

interface ActionRequest extends WriteRequest {
  TableName: string;
  ReturnValuesOnConditionCheckFailure?: string;
}

interface Reason {
  Code: 'None' | 'ConditionalCheckFailed';
  Item?: Item;
}

/** Throws if any action fails. The caller must then discard the staging area, so each transaction needs its own. */
export async function transact(staging: StagingArea, request: Request): Promise<object> {
  const actions = ((request.TransactItems ?? []) as Partial<Record<Kind, ActionRequest>>[]).map((entry) => {
    const [[kind, action]] = Object.entries(entry) as [[Kind, ActionRequest]];
    const table = staging.catalog.get(action.TableName);
    return { kind, action, table, key: getStoredKey(table, action) };
  });
  assertValidBatch(actions, MAX_ACTIONS);

  const reasons: Reason[] = [];
  for (const { kind, action, table, key } of actions) {
    // A condition check runs as a delete whose effect is discarded.
    const conditionHolds =
      kind === 'Update'
        ? await tryUpdate(staging, action)
        : writeItem(kind === 'ConditionCheck' ? staging.overlay() : staging, table, key, action);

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

function tryUpdate(staging: StagingArea, action: Request): Promise<boolean> {
  return runAction(staging, 'UpdateItem', action).then(
    () => true,
    (error: unknown) => {
      if (errorName(toSdkError(error)) === 'ConditionalCheckFailedException') return false;
      throw error;
    },
  );
}
