/** Finds the changes in an OpenAPI or AsyncAPI document that would break a program written against an older one. */

interface Schema {
  not?: Schema;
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

export function findBreakingChanges(before: ApiDocument, after: ApiDocument): string[] {
  const schemas = new SchemaPair(before, after);
  const compareGroup = (group: 'paths' | 'webhooks'): string[] =>
    Object.entries(before[group] ?? {}).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, old]) => {
        const where = `${method.toUpperCase()} ${path}`;
        const current = after[group]?.[path]?.[method];
        return current
          ? compareOperations(where, old, current, schemas, group === 'paths' ? 'sent' : 'read')
          : `${where} is gone`;
      }),
    );
  const topicChanges = Object.entries(before.channels ?? {}).flatMap(([topic, { address, messages }]) =>
    Object.entries(messages).flatMap(([name, { payload }]) => {
      const current = after.channels?.[topic]?.address === address ? after.channels[topic].messages[name] : undefined;
      // Our own events wait in topics and outboxes across an upgrade, so they too are sent by an old program.
      const uses: Use[] = before.operations?.[`send-${topic}`] ? ['sent', 'read'] : ['sent'];
      return current
        ? uses.flatMap((use) => schemas.compare(`${topic} ${name}`, payload, current.payload, use))
        : `${topic} ${name} is gone`;
    }),
  );
  return [...new Set([...compareGroup('paths'), ...compareGroup('webhooks'), ...topicChanges])];
}

function compareOperations(
  where: string,
  old: Operation,
  current: Operation,
  schemas: SchemaPair,
  bodyUse: Use,
): string[] {
  const toParameterSchema = ({ parameters = [] }: Operation): Schema => ({
    type: 'object',
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  });
  const compareContent = (part: string, was: Content, is: Content, use: Use): string[] =>
    Object.entries(was?.content ?? {}).flatMap(([type, { schema }]) => {
      const now = is?.content?.[type];
      return now ? schemas.compare(`${where} ${part}`, schema, now.schema, use) : `${where} ${part} is gone`;
    });
  return [
    ...(hasLostRole(old, current) ? [`${where} needs a higher role`] : []),
    ...schemas.compare(`${where} parameters`, toParameterSchema(old), toParameterSchema(current), 'sent'),
    ...compareContent('body', old.requestBody, current.requestBody, bodyUse),
    ...Object.entries(old.responses).flatMap(([status, response]) =>
      status in current.responses
        ? compareContent(status, response, current.responses[status], 'read')
        : `${where} ${status} is gone`,
    ),
  ];
}

function hasLostRole(old: Operation, current: Operation): boolean {
  const allowed = getAllowedRoles(current);
  return allowed !== undefined && (getAllowedRoles(old)?.some((role) => !allowed.includes(role)) ?? true);
}

/** Reads the line that starts with `Roles:`. Returns undefined for an operation that needs no token. */
function getAllowedRoles({ description = '' }: Operation): string[] | undefined {
  return /^Roles: .*/m.exec(description)?.[0].match(/`\w+`/g) ?? undefined;
}

class SchemaPair {
  constructor(
    private readonly before: ApiDocument,
    private readonly after: ApiDocument,
  ) {}

  /**
   * Every variant that could be sent must still be accepted, and every variant that can now be read must have existed
   * before.
   */
  compare(where: string, old: Schema, current: Schema, use: Use): string[] {
    const oldVariants = listVariants(old, this.before);
    const currentVariants = listVariants(current, this.after);
    const fewest = (options: string[][]): string[] =>
      options.reduce((best, next) => (next.length < best.length ? next : best));
    if (use === 'sent')
      return oldVariants.flatMap((was) =>
        fewest(currentVariants.map((is) => this.compareVariants(where, was, is, use))),
      );
    // Consumers skip event types that they do not know, so a new one breaks nothing.
    const known = currentVariants.filter(
      (is) =>
        !is.properties?.specversion ||
        oldVariants.some((was) => was.properties?.type?.const === is.properties?.type?.const),
    );
    return known.flatMap((is) => fewest(oldVariants.map((was) => this.compareVariants(where, was, is, use))));
  }

  private compareVariants(where: string, old: Schema, current: Schema, use: Use): string[] {
    const [narrow, wide] = use === 'sent' ? [old, current] : [current, old];
    // A schema that accepts no value fits into any other.
    if (narrow.not && Object.keys(narrow.not).length === 0) return [];
    const fitsType = !wide.type || narrow.type === wide.type || (narrow.type === 'integer' && wide.type === 'number');
    if (!fitsType) return [`${where} has another type`];
    const changes = [...this.compareValues(old, current, use).map((change) => `${where} ${change}`)];
    if (old.items && current.items) changes.push(...this.compare(`${where}[]`, old.items, current.items, use));
    if (typeof old.additionalProperties === 'object' && typeof current.additionalProperties === 'object') {
      changes.push(...this.compare(`${where}.*`, old.additionalProperties, current.additionalProperties, use));
    }
    for (const [name, was] of Object.entries(old.properties ?? {})) {
      const is = current.properties?.[name];
      changes.push(...(is ? this.compare(`${where}.${name}`, was, is, use) : [`${where}.${name} is gone`]));
    }
    const unmet = (wide.required ?? []).filter(
      (name) => !narrow.required?.includes(name) && current.properties?.[name],
    );
    return [
      ...changes,
      ...unmet.map((name) => `${where}.${name} is ${use === 'sent' ? 'now required' : 'no longer certain'}`),
    ];
  }

  /** An enum in a response or an event may gain values. */
  private compareValues(old: Schema, current: Schema, use: Use): string[] {
    const [had, has] = [old, current].map((schema) => ('const' in schema ? [schema.const] : schema.enum));
    const isLost = had ? has && had.some((value) => !has.includes(value)) : has && use === 'sent';
    const isTighter = (bound: string, sign: number): boolean =>
      bound in current && !(sign * Number(current[bound]) >= sign * Number(old[bound]));
    return [
      isLost && 'has lost a value',
      current.pattern !== old.pattern && (use === 'sent' ? current.pattern : old.pattern) && 'has another pattern',
      use === 'sent' &&
        (UPPER_BOUNDS.some((bound) => isTighter(bound, 1)) || LOWER_BOUNDS.some((bound) => isTighter(bound, -1))) &&
        'has a tighter bound',
      use === 'sent' &&
        current.additionalProperties === false &&
        old.additionalProperties !== false &&
        'no longer takes unknown fields',
      use === 'sent' &&
        'default' in old &&
        JSON.stringify(old.default) !== JSON.stringify(current.default) &&
        'has another default',
    ].filter((change) => typeof change === 'string' && change !== '') as string[];
  }
}

function listVariants(schema: Schema, document: ApiDocument): Schema[] {
  const named = schema.$ref && document.components.schemas[schema.$ref.slice(schema.$ref.lastIndexOf('/') + 1)];
  const options = named
    ? [named]
    : (schema.anyOf ?? schema.oneOf ?? (schema.allOf?.length === 1 ? schema.allOf : undefined));
  if (options) return options.flatMap((option) => listVariants(option, document));
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}
