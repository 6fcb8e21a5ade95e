/** The only module that imports dynalite. It uses dynalite's internals, so the version is pinned. */
import { createRequire } from 'node:module';
import { cacheConditions, type ConditionParser } from './condition-cache';
import { itemPrefix } from './layout';
import {
  dynamoError,
  pick,
  validationError,
  type AttributeValue,
  type Item,
  type KeySchema,
  type Request,
  type TableDescription,
} from './protocol';

export type Callback<T = void> = (error: Error | null, value?: T) => void;

export interface Range {
  gt?: string;
  gte?: string;
  lt?: string;
  lte?: string;
  reverse?: boolean;
  limit: number;
}

export interface ItemAccess {
  lock(key: string, locked: (release: <T>(done: T) => T) => void): void;
  get(key: string, done: Callback<Item>): void;
  put(key: string, item: Item, done: Callback): void;
}

export interface RangeRead {
  readonly items: Item[];
  /** Whether the read stopped at `Limit` or at the 1 MB page size. */
  readonly isTruncated: boolean;
}

/** A `Query` or a `Scan`, once dynalite has parsed its expressions. */
interface RangeRequest {
  readonly IndexName?: string;
  readonly Limit?: number;
  readonly Select?: string;
  readonly _filter?: { expression: unknown };
  readonly _projection?: { paths: unknown };
}

/** The store interface that dynalite's actions expect. */
export interface ActionStore {
  getTable(name: string, done: Callback<TableDescription>): void;
  getItemDb?(table: string): ItemAccess;
  readRange?(table: TableDescription, index: string | undefined, range: Range): Promise<RangeRead>;
  reindex?(table: TableDescription, key: string, before: Item | undefined, after: Item | null): void;
}

interface Internals {
  toRangeStr(value: AttributeValue | undefined): string;
  hashPrefix(): string;
  createKey(item: Item, table: TableDescription, keySchema?: KeySchema): string;
  createIndexKey(item: Item, table: TableDescription, keySchema: KeySchema): string;
  updateIndexes(
    store: ActionStore,
    table: TableDescription,
    before: Item | undefined,
    after: Item | null,
    done: Callback,
  ): void;
  queryTable(
    store: Required<ActionStore>,
    table: TableDescription,
    request: RangeRequest,
    range: Range,
    isLocal: boolean,
    needsWholeItems: boolean,
    keyNames: string[],
    done: Callback<object>,
  ): void;
  validateItem(item: Item, table: TableDescription): Error | undefined;
  validateKey(key: Item, table: TableDescription): Error | undefined;
  matchesExprFilter(item: Item, expression: unknown): boolean;
  mapPaths(paths: unknown, item: Item): Item;
}

interface Rules {
  types: unknown;
  custom: unknown;
}

interface Validations {
  checkTypes(request: Request, types: unknown): Request;
  checkValidations(request: Request, types: unknown, custom: unknown, store: unknown): void;
  /** Returns a message if an expression is not valid, and otherwise adds the parsed expressions to the request. */
  validateExpressions(request: Request): string | undefined;
}

type Action = (store: ActionStore, request: Request, done: Callback<object>) => void;

export const MAX_ITEM_BYTES = 400 * 1024;

const require = createRequire(import.meta.url);
const internals = require('dynalite/db') as Internals;
const validations = require('dynalite/validations') as Validations;
const options = { maxItemSize: MAX_ITEM_BYTES };

/** dynalite prefixes each key with a hash to spread partitions, which a single process does not need. */
export function itemKey(item: Item, table: TableDescription, keySchema = table.KeySchema): string {
  return keySchema.reduce((key, { AttributeName }) => `${key}${internals.toRangeStr(item[AttributeName])}/`, '/');
}

/**
 * dynalite distinguishes items that share an index key by a 24-bit hash, and loses those that collide. This uses their
 * whole primary key.
 */
function indexKey(item: Item, table: TableDescription, keySchema: KeySchema): string {
  return itemKey(item, table, keySchema) + itemKey(item, table);
}

internals.hashPrefix = (): string => '';
internals.createKey = itemKey;
internals.createIndexKey = indexKey;
internals.updateIndexes = (store, table, before, after, done): void => {
  store.reindex?.(table, itemPrefix(table.TableName) + itemKey(after ?? before ?? {}, table), before, after);
  done(null);
};
// dynalite's implementation is slow: it passes each item through three streams, and measures it attribute by attribute.
internals.queryTable = (store, table, request, range, _isLocal, _needsWholeItems, keyNames, done): void => {
  range.limit = request.Limit ?? Infinity;
  store
    .readRange(table, request.IndexName, range)
    .then((read) => toPage(read, request, keyNames))
    .then((page) => done(null, page), done);
};
cacheConditions(require('dynalite/db/conditionParser') as ConditionParser);

function toPage(
  { items, isTruncated }: RangeRead,
  { Select, _filter, _projection }: RangeRequest,
  keyNames: string[],
): object {
  const kept = _filter ? items.filter((item) => internals.matchesExprFilter(item, _filter.expression)) : items;
  const projected = _projection ? kept.map((item) => internals.mapPaths(_projection.paths, item)) : kept;
  return {
    Items: Select === 'COUNT' ? undefined : projected,
    Count: kept.length,
    ScannedCount: items.length,
    LastEvaluatedKey: isTruncated ? pick(items.at(-1) ?? {}, keyNames) : undefined,
  };
}

const modules = new Map<string, { rules: Rules; action: Action }>();

function loadOperation(operation: string): { rules: Rules; action: Action } {
  let module = modules.get(operation);
  if (!module) {
    const file = operation.charAt(0).toLowerCase() + operation.slice(1);
    module = {
      rules: require(`dynalite/validations/${file}`) as Rules,
      action: require(`dynalite/actions/${file}`) as Action,
    };
    modules.set(operation, module);
  }
  return module;
}

export function validateRequest(operation: string, request: Request): Request {
  const { types, custom } = loadOperation(operation).rules;
  // The compiler has checked a query's types, and checking them again is a large part of its cost.
  const typed = operation === 'Query' ? request : validations.checkTypes(request, types);
  validations.checkValidations(typed, types, custom, { options });
  return typed;
}

export function runAction(store: ActionStore, operation: string, request: Request): Promise<object> {
  return new Promise((resolve, reject) => {
    loadOperation(operation).action(
      Object.assign(store, { options }),
      validateRequest(operation, request),
      (error, response) => (error ? reject(error) : resolve(response ?? {})),
    );
  });
}

/** Checks the attributes of the table's key and of its indexes' keys. */
export function assertValidItem(item: Item, table: TableDescription): void {
  const error = internals.validateItem(item, table);
  if (error) throw error;
}

export function assertValidKey(key: Item, table: TableDescription): void {
  const error = internals.validateKey(key, table);
  if (error) throw error;
}

/** Whether the request's `ConditionExpression` holds. It does if there is none. */
export function matchesCondition(request: Request, item: Item = {}): boolean {
  const message = validations.validateExpressions(request);
  if (message) throw validationError(message);
  const condition = request._condition as { expression: unknown } | undefined;
  return !condition || internals.matchesExprFilter(item, condition.expression);
}

/** Gives a dynalite error the name that the AWS SDK would. Other errors are returned unchanged. */
export function toSdkError(error: unknown): unknown {
  const { __type, message = '' } = (error as { body?: { __type?: string; message?: string } }).body ?? {};
  return __type ? dynamoError(__type.replace(/.*#/, ''), message) : error;
}
