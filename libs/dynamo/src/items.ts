/**
 * Between an entity's values and its stored items, for hot paths. dynamodb-toolbox parses every attribute both ways,
 * which would take a fifth of the time from request to ticket; here its types do the checking. Only for plain entities:
 * no defaults, links, transforms or `savedAs`.
 */
import type { Entity, FormattedItem } from 'dynamodb-toolbox/entity';
import type { Write } from './transactions';

/** With `expectedVersion`, the write holds only if the item is still at that version, where 0 means absent. */
export function buildPut<E extends Entity>(entity: E, values: FormattedItem<E>, expectedVersion?: number): Write {
  const { table, entityAttribute, entityName } = entity;
  // On Node 20, a spread that is followed by new keys costs five times as much.
  const Item: Record<string, unknown> = Object.assign({}, values as object, entity.computeKey?.(values));
  if (entityAttribute) Item[table.entityAttributeSavedAs] = entityName;
  return {
    Put: { TableName: table.getName(), Item, ...(expectedVersion !== undefined && conditionOn(expectedVersion)) },
  };
}

export function buildDelete({ table }: Entity, Key: Record<string, string>, expectedVersion?: number): Write {
  return {
    Delete: { TableName: table.getName(), Key, ...(expectedVersion !== undefined && conditionOn(expectedVersion)) },
  };
}

function conditionOn(
  version: number,
): Pick<NonNullable<Write['Put']>, 'ConditionExpression' | 'ExpressionAttributeValues'> {
  return version === 0
    ? { ConditionExpression: 'attribute_not_exists(version)' }
    : { ConditionExpression: 'version = :read', ExpressionAttributeValues: { ':read': version } };
}

export function pickAttributes<E extends Entity>(entity: E, item: Record<string, unknown>): FormattedItem<E> {
  const values: Record<string, unknown> = {};
  for (const name in entity.attributes) if (name in item) values[name] = item[name];
  return values as FormattedItem<E>;
}
