/** Converts the items in requests and responses between plain values and DynamoDB's attribute values. */
import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { convertToAttr, convertToNative } from '@aws-sdk/util-dynamodb';

export type Fields = Record<string, unknown>;

/**
 * The fields of DynamoDB's API that hold an item or a list of items. In `Responses`, the items are one level deeper.
 */
const ITEM_FIELDS = new Set([
  ...['Item', 'Items', 'Key', 'Keys', 'Attributes'],
  ...['ExpressionAttributeValues', 'ExclusiveStartKey', 'LastEvaluatedKey'],
]);

export function marshallInput(input: object): Fields {
  return convertItems(input, toAttribute) as Fields;
}

export function unmarshallOutput(output: object): object {
  return convertItems(output, toValue) as object;
}

/** Returns a deep copy, in which each attribute of each item is converted. */
function convertItems(node: unknown, convert: (value: never) => unknown, fieldName = ''): unknown {
  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map((element) => convertItems(element, convert, fieldName));
  const isItem = ITEM_FIELDS.has(fieldName);
  const copy: Fields = {};
  for (const name in node) {
    const value = (node as Fields)[name];
    if (value === undefined) continue;
    copy[name] = isItem
      ? convert(value as never)
      : convertItems(value, convert, fieldName === 'Responses' ? 'Items' : name);
  }
  return copy;
}

function toAttribute(value: unknown): AttributeValue {
  if (typeof value === 'string') return { S: value };
  const attribute = convertToAttr(value, { removeUndefinedValues: true });
  if (attribute.B ?? attribute.BS) throw new TypeError('Binary attributes are not supported');
  return attribute;
}

function toValue(attribute: AttributeValue): unknown {
  return attribute.S ?? convertToNative(attribute);
}
