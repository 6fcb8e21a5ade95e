import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { convertToAttr, convertToNative } from '@aws-sdk/util-dynamodb';
import { isDocumentCommand, operationOf, type Transport } from './transport';

type Fields = Record<string, unknown>;

/** Takes and gives DynamoDB's JSON as objects, and throws errors by DynamoDB's names. It may keep the request. */
export interface InProcessEngine {
  call(operation: string, request: Fields): Promise<object>;
}

/** The fields of DynamoDB's API that hold an item or a list of them. Those of `Responses` are one level down. */
const ITEM_FIELDS = new Set([
  ...['Item', 'Items', 'Key', 'Keys', 'Attributes'],
  ...['ExpressionAttributeValues', 'ExclusiveStartKey', 'LastEvaluatedKey'],
]);

/** Skips the SDK's middleware and the trip through JSON, which together cost more than the engine's own work. */
export function inProcessTransport(engine: InProcessEngine): Transport {
  return async (command) => {
    const operation = operationOf(command);
    if (!isDocumentCommand(command)) return engine.call(operation, structuredClone(command.input) as Fields);
    const response = await engine.call(operation, convertItems(command.input, toAttribute) as Fields);
    return convertItems(response, toValue) as object;
  };
}

/** A deep copy, in which each attribute of each item is converted. */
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
  if (attribute.B ?? attribute.BS) throw new TypeError('The embedded engine is not given binary attributes');
  return attribute;
}

function toValue(attribute: AttributeValue): unknown {
  return attribute.S ?? convertToNative(attribute);
}
