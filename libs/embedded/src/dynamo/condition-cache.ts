import { LRUCache } from 'lru-cache';
import type { AttributeValue, Item } from './protocol';

interface ParseContext {
  attrNames?: Record<string, string>;
  attrVals?: Item;
  unusedAttrNames: Record<string, boolean>;
  unusedAttrVals: Record<string, boolean>;
  isKeyCondition?: boolean;
}

interface Condition {
  expression: unknown;
}

export interface ConditionParser {
  /** Returns a message for a condition that is not valid. */
  parse: (text: string, options: { context: ParseContext }) => Condition | string;
}

interface Template {
  readonly condition: Condition;
  /** The values inside the parsed condition, each with the placeholder that it stands for. */
  readonly slots: Map<unknown, string>;
}

/** Parsing a condition costs more than the write that it guards, so each shape is parsed once. */
export function cacheConditions(parser: ConditionParser): void {
  const { parse } = parser;
  const templates = new LRUCache<string, Template>({ max: 500 });

  parser.parse = (text, { context }): Condition | string => {
    if (dependsOnValues(text, context.attrVals)) return parse(text, { context });

    const values = Object.entries(context.attrVals ?? {});
    const types = values.map(([placeholder, value]) => [placeholder, Object.keys(value)]);
    const shape = JSON.stringify([text, context.attrNames, types, context.isKeyCondition]);
    let template = templates.get(shape);
    if (!template) {
      const copies = values.map(([placeholder, value]): [string, AttributeValue] => [placeholder, { ...value }]);
      const condition = parse(text, { context: { ...context, attrVals: Object.fromEntries(copies) } });
      if (typeof condition === 'string') return condition;
      template = { condition, slots: new Map(copies.map(([placeholder, value]) => [value, placeholder])) };
      templates.set(shape, template);
    }

    for (const placeholder of text.match(/[#:]\w+/g) ?? []) {
      delete context.unusedAttrNames[placeholder];
      delete context.unusedAttrVals[placeholder];
    }
    return { ...template.condition, expression: fillPlaceholders(template.condition.expression, template, context) };
  };
}

/**
 * Whether the condition's validity depends on its values, and not only on their types. A `BETWEEN` with string bounds
 * in ascending order is always valid.
 */
function dependsOnValues(text: string, values: Item = {}): boolean {
  const rest = text.replace(/between (:\w+) and (:\w+)/gi, (between, low: string, high: string) => {
    const from = values[low]?.S;
    const to = values[high]?.S;
    return from !== undefined && to !== undefined && from <= to ? '' : between;
  });
  return /between|attribute_type/i.test(rest);
}

function fillPlaceholders(node: unknown, template: Template, context: ParseContext): unknown {
  const placeholder = template.slots.get(node);
  if (placeholder) return context.attrVals?.[placeholder];
  if (Array.isArray(node)) return node.map((child) => fillPlaceholders(child, template, context));
  const { args } = node as { args?: unknown };
  return args ? { ...(node as object), args: fillPlaceholders(args, template, context) } : node;
}
