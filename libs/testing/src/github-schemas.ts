import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

interface Operation {
  readonly operationId: string;
  readonly responses: Record<string, { $ref?: string; content?: object } | undefined>;
}

interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly enum?: unknown[];
  readonly anyOf?: Schema[];
  readonly required?: string[];
  readonly properties?: Record<string, Schema>;
}

interface Description {
  readonly components: { schemas: Record<string, Schema> };
  readonly paths: Record<string, Record<string, Operation>>;
}

const MIN_VALUES: Record<string, unknown> = {
  uri: 'https://github.example/',
  'date-time': '2020-01-01T00:00:00Z',
  string: '',
  integer: 0,
  boolean: false,
  array: [],
};

/** GitHub's own description of its REST API, which the test commands install. */
export class GithubSchemas {
  private readonly ajv = addFormats(new Ajv({ strict: false, allErrors: true, validateSchema: false, logger: false }));
  private readonly operations = new Map<string, Operation & { request: string; pointer: string }>();

  private readonly schemas: Description['components']['schemas'];

  constructor(product: 'api.github.com' | 'ghes-3.19') {
    const file = join(process.cwd(), `tools/github-schemas/node_modules/@octokit/openapi/generated/${product}.json`);
    const description = JSON.parse(readFileSync(file, 'utf8'), asJsonSchema) as Description;
    this.ajv.addSchema(description, 'github');
    this.schemas = description.components.schemas;
    for (const [path, methods] of Object.entries(description.paths)) {
      for (const [method, operation] of Object.entries(methods)) {
        const pointer = `#/paths/${encodeURIComponent(path.replaceAll('/', '~1'))}/${method}`;
        this.operations.set(operation.operationId, {
          request: `${method.toUpperCase()} ${path}`,
          pointer,
          ...operation,
        });
      }
    }
  }

  /** Such as `GET /users/{username}`. */
  requestOf(operationId: string): string | undefined {
    return this.operations.get(operationId)?.request;
  }

  /** The least that a named schema allows: its required fields, empty. */
  skeletonOf(name: string): object {
    return this.leastOf({ $ref: name }) as object;
  }

  /** Says how a successful answer departs from the description, if it does. */
  faultsOfAnswer(operationId: string, status: number, body: unknown): string[] {
    const operation = this.operations.get(operationId);
    const response = operation?.responses[status];
    if (!operation || !response) return [`${operationId} never answers ${status}`];
    if (!response.content) return body ? [`${operationId} has no body`] : [];
    return this.faults(`${operation.pointer}/responses/${status}/content/application~1json/schema`, body);
  }

  faultsOfError(status: number, body: unknown): string[] {
    return this.faults(`#/components/schemas/${status === 422 ? 'validation-error' : 'basic-error'}`, body);
  }

  private leastOf(schema: Schema = {}): unknown {
    const { $ref, anyOf, type, format, required = [], properties = {} } = schema;
    if ($ref) return this.leastOf(this.schemas[$ref.slice($ref.lastIndexOf('/') + 1)]);
    if (anyOf ?? schema.enum) return anyOf ? this.leastOf(anyOf[0]) : schema.enum?.[0];
    if (type === 'object') return Object.fromEntries(required.map((field) => [field, this.leastOf(properties[field])]));
    return MIN_VALUES[format ?? ''] ?? MIN_VALUES[type ?? ''] ?? null;
  }

  private faults(pointer: string, body: unknown): string[] {
    const validate = this.ajv.getSchema(`github${pointer}`);
    if (!validate) throw new Error(`GitHub has no schema at ${pointer}`);
    return validate(body) === true
      ? []
      : (validate.errors ?? []).map(({ instancePath, message }) => `${instancePath} ${message}`);
  }
}

function asJsonSchema(key: string, value: unknown): unknown {
  if (key === 'example' || key === 'examples' || key === 'discriminator') return undefined;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const { nullable, ...schema } = value as { nullable?: unknown };
  if (typeof nullable !== 'boolean') return value;
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}
