/** The only door into dynalite. It uses internals, which is why the version is pinned. */
import { createRequire } from 'node:module';
import type { Readable } from 'node:stream';
import { cacheConditions, type ConditionParser } from './condition-cache';
import type { AttributeValue, Item, KeySchema, Request, TableDescription } from './protocol';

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
  del(key: string, done: Callback): void;
}

export interface RangeAccess {
  createValueStream(range: Range): Readable;
}

/** What dynalite's actions ask of the store that they are given. */
export interface ActionStore {
  getTable(name: string, done: Callback<TableDescription>): void;
  getItemDb(table: string): ItemAccess | RangeAccess;
  getIndexDb?(kind: string, table: string, index: string): RangeAccess;
  reindex?(table: TableDescription, before: Item | undefined, after: Item | null): void;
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
}

interface Rules {
  types: unknown;
  custom: unknown;
}

interface Validations {
  checkTypes(request: Request, types: unknown): Request;
  checkValidations(request: Request, types: unknown, custom: unknown, store: unknown): void;
}

type Action = (store: ActionStore, request: Request, done: Callback<object>) => void;

export const MOST_ITEM_BYTES = 400 * 1024;

const require = createRequire(import.meta.url);
const internals = require('dynalite/db') as Internals;
const validations = require('dynalite/validations') as Validations;
const options = { maxItemSize: MOST_ITEM_BYTES };

/** dynalite starts each key with a hash that spreads partitions, which one process has no use for. */
export function itemKey(item: Item, table: TableDescription, keySchema = table.KeySchema): string {
  return keySchema.reduce((key, { AttributeName }) => `${key}${internals.toRangeStr(item[AttributeName])}/`, '/');
}

/** dynalite tells items with one index key apart by 24 bits of a hash, and so loses some; this uses their whole key. */
export function indexKey(item: Item, table: TableDescription, keySchema: KeySchema): string {
  return itemKey(item, table, keySchema) + itemKey(item, table);
}

internals.hashPrefix = (): string => '';
internals.createKey = itemKey;
internals.createIndexKey = indexKey;
internals.updateIndexes = (store, table, before, after, done): void => {
  store.reindex?.(table, before, after);
  done(null);
};
cacheConditions(require('dynalite/db/conditionParser') as ConditionParser);

const modules = new Map<string, { rules: Rules; action: Action }>();

function moduleOf(operation: string): { rules: Rules; action: Action } {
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

/** The SDK has already typed these, and checking each attribute again is a large part of their cost. */
const TYPED_OPERATIONS = new Set(['PutItem', 'BatchGetItem']);

export function validated(operation: string, request: Request): Request {
  const { types, custom } = moduleOf(operation).rules;
  const typed = TYPED_OPERATIONS.has(operation) ? request : validations.checkTypes(request, types);
  validations.checkValidations(typed, types, custom, { options });
  return typed;
}

export function runAction(store: ActionStore, operation: string, request: Request): Promise<object> {
  return new Promise((resolve, reject) => {
    moduleOf(operation).action(Object.assign(store, { options }), validated(operation, request), (error, answer) =>
      error ? reject(error) : resolve(answer ?? {}),
    );
  });
}
