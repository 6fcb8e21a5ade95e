/** Says where a new OpenAPI or AsyncAPI document would break a program that was written against an old one. */

interface Schema {
  readonly $ref?: string;
  readonly type?: string | string[];
  readonly const?: unknown;
  readonly enum?: unknown[];
  readonly anyOf?: Schema[];
  readonly oneOf?: Schema[];
  readonly allOf?: Schema[];
  readonly properties?: Record<string, Schema>;
  readonly required?: string[];
  readonly items?: Schema;
  readonly additionalProperties?: Schema | boolean;
  readonly pattern?: string;
  readonly [bound: string]: unknown;
}

type Content = { content?: Record<string, { schema: Schema }> } | undefined;

interface Operation {
  readonly parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  readonly requestBody?: Content;
  readonly responses: Record<string, Content>;
  readonly description?: string;
}

export interface ApiDocument {
  readonly components: { schemas: Record<string, Schema> };
  readonly paths?: Record<string, Record<string, Operation>>;
  readonly webhooks?: Record<string, Record<string, Operation>>;
  readonly channels?: Record<string, { address: string; messages: Record<string, { payload: Schema }> }>;
  readonly operations?: Record<string, unknown>;
}

/** `sent` is what the old program sends, and `read` what it reads. */
type Use = 'sent' | 'read';

const UPPER_BOUNDS = ['maximum', 'maxLength', 'maxItems'];
const LOWER_BOUNDS = ['minimum', 'minLength', 'minItems'];
const ROLES = ['producer', 'member', 'admin'];

export function findBreakingChanges(before: ApiDocument, after: ApiDocument): string[] {
  const schemas = new SchemaPair(before, after);
  const ofOperations = (group: 'paths' | 'webhooks'): string[] =>
    Object.entries(before[group] ?? {}).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, old]) => {
        const [where, fresh] = [`${method.toUpperCase()} ${path}`, after[group]?.[path]?.[method]];
        return fresh
          ? breaksOfOperation(where, old, fresh, schemas, group === 'paths' ? 'sent' : 'read')
          : `${where} is gone`;
      }),
    );
  const ofTopics = Object.entries(before.channels ?? {}).flatMap(([topic, { address, messages }]) =>
    Object.entries(messages).flatMap(([name, { payload }]) => {
      const fresh = after.channels?.[topic]?.address === address ? after.channels[topic].messages[name] : undefined;
      // Our own events wait in topics and outboxes across an upgrade, so they too are sent by an old program.
      const uses: Use[] = before.operations?.[`send-${topic}`] ? ['sent', 'read'] : ['sent'];
      return fresh
        ? uses.flatMap((use) => schemas.breaks(`${topic} ${name}`, payload, fresh.payload, use))
        : `${topic} ${name} is gone`;
    }),
  );
  return [...new Set([...ofOperations('paths'), ...ofOperations('webhooks'), ...ofTopics])];
}

function breaksOfOperation(
  where: string,
  old: Operation,
  fresh: Operation,
  schemas: SchemaPair,
  bodyUse: Use,
): string[] {
  const parametersOf = ({ parameters = [] }: Operation): Schema => ({
    type: 'object',
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  });
  const roleOf = ({ description = '' }: Operation): number =>
    ROLES.indexOf(/Least role: `(\w+)`/.exec(description)?.[1] ?? '');
  const ofContent = (part: string, was: Content, is: Content, use: Use): string[] =>
    Object.entries(was?.content ?? {}).flatMap(([type, { schema }]) => {
      const now = is?.content?.[type];
      return now ? schemas.breaks(`${where} ${part}`, schema, now.schema, use) : `${where} ${part} is gone`;
    });
  return [
    ...(roleOf(fresh) > roleOf(old) ? [`${where} needs a higher role`] : []),
    ...schemas.breaks(`${where} parameters`, parametersOf(old), parametersOf(fresh), 'sent'),
    ...ofContent('body', old.requestBody, fresh.requestBody, bodyUse),
    ...Object.entries(old.responses).flatMap(([status, answer]) =>
      status in fresh.responses
        ? ofContent(status, answer, fresh.responses[status], 'read')
        : `${where} ${status} is gone`,
    ),
  ];
}

class SchemaPair {
  constructor(
    private readonly before: ApiDocument,
    private readonly after: ApiDocument,
  ) {}

  /** Each form that can be sent must still be taken, and each that can now be read must have been known. */
  breaks(where: string, old: Schema, fresh: Schema, use: Use): string[] {
    const [olds, freshes] = [formsOf(old, this.before), formsOf(fresh, this.after)];
    const fewest = (options: string[][]): string[] =>
      options.reduce((best, next) => (next.length < best.length ? next : best));
    if (use === 'sent')
      return olds.flatMap((was) => fewest(freshes.map((is) => this.breaksOfForm(where, was, is, use))));
    // A new kind of event is skipped by whoever does not know it.
    const known = freshes.filter(
      (is) =>
        !is.properties?.specversion || olds.some((was) => was.properties?.type?.const === is.properties?.type?.const),
    );
    return known.flatMap((is) => fewest(olds.map((was) => this.breaksOfForm(where, was, is, use))));
  }

  private breaksOfForm(where: string, old: Schema, fresh: Schema, use: Use): string[] {
    const [narrow, wide] = use === 'sent' ? [old, fresh] : [fresh, old];
    const fitsType = !wide.type || narrow.type === wide.type || (narrow.type === 'integer' && wide.type === 'number');
    if (!fitsType) return [`${where} has another type`];
    const faults = [...this.breaksOfValues(old, fresh, use).map((fault) => `${where} ${fault}`)];
    if (old.items && fresh.items) faults.push(...this.breaks(`${where}[]`, old.items, fresh.items, use));
    if (typeof old.additionalProperties === 'object' && typeof fresh.additionalProperties === 'object') {
      faults.push(...this.breaks(`${where}.*`, old.additionalProperties, fresh.additionalProperties, use));
    }
    for (const [name, was] of Object.entries(old.properties ?? {})) {
      const is = fresh.properties?.[name];
      faults.push(...(is ? this.breaks(`${where}.${name}`, was, is, use) : [`${where}.${name} is gone`]));
    }
    const unmet = (wide.required ?? []).filter((name) => !narrow.required?.includes(name) && fresh.properties?.[name]);
    return [
      ...faults,
      ...unmet.map((name) => `${where}.${name} is ${use === 'sent' ? 'now required' : 'no longer certain'}`),
    ];
  }

  /** What is read may gain values. */
  private breaksOfValues(old: Schema, fresh: Schema, use: Use): string[] {
    const [had, has] = [old, fresh].map((schema) => ('const' in schema ? [schema.const] : schema.enum));
    const isLost = had ? has && had.some((value) => !has.includes(value)) : has && use === 'sent';
    const isTighter = (bound: string, sign: number): boolean =>
      bound in fresh && !(sign * Number(fresh[bound]) >= sign * Number(old[bound]));
    return [
      isLost && 'has lost a value',
      fresh.pattern !== old.pattern && (use === 'sent' ? fresh.pattern : old.pattern) && 'has another pattern',
      use === 'sent' &&
        (UPPER_BOUNDS.some((bound) => isTighter(bound, 1)) || LOWER_BOUNDS.some((bound) => isTighter(bound, -1))) &&
        'has a tighter bound',
      use === 'sent' &&
        fresh.additionalProperties === false &&
        old.additionalProperties !== false &&
        'no longer takes unknown fields',
      use === 'sent' &&
        'default' in old &&
        JSON.stringify(old.default) !== JSON.stringify(fresh.default) &&
        'has another default',
    ].filter((fault) => typeof fault === 'string' && fault !== '') as string[];
  }
}

function formsOf(schema: Schema, document: ApiDocument): Schema[] {
  const named = schema.$ref && document.components.schemas[schema.$ref.slice(schema.$ref.lastIndexOf('/') + 1)];
  const options = named
    ? [named]
    : (schema.anyOf ?? schema.oneOf ?? (schema.allOf?.length === 1 ? schema.allOf : undefined));
  if (options) return options.flatMap((option) => formsOf(option, document));
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}
