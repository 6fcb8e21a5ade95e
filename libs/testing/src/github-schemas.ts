import type { ValidateFunction } from 'ajv';
import { hash } from 'node:crypto';
import { readThroughCache } from './disk-cache';
import {
  getCacheKey,
  loadGithubDescription,
  type GithubDescription,
  type GithubProduct,
  type JsonSchema,
} from './github-description';
import { generateValidatorSource, loadValidator } from './json-schema-validator';

/** The simplest valid value for each format or type. */
const MINIMAL_VALUES: Record<string, unknown> = {
  uri: 'https://github.example/',
  'date-time': '2020-01-01T00:00:00Z',
  string: '',
  integer: 0,
  boolean: false,
  array: [],
};

/** Checks responses against GitHub's own description of its REST API, which the test commands install. */
class GithubSchemas {
  private readonly cacheKey: string;
  private readonly description: GithubDescription;
  private readonly validators = new Map<string, ValidateFunction>();
  private readonly skeletons = new Map<string, object>();

  constructor(product: GithubProduct) {
    this.cacheKey = getCacheKey(product);
    this.description = loadGithubDescription(product);
  }

  /** Returns the operation's method and path, such as `GET /users/{username}`. */
  getRequest(operationId: string): string | undefined {
    return this.description.operations[operationId]?.request;
  }

  /** Returns the smallest object that the named schema allows. Callers share it, so copy it before changing it. */
  getSkeleton(name: string): object {
    const skeleton = this.skeletons.get(name) ?? (this.buildMinimalValue({ $ref: name }) as object);
    this.skeletons.set(name, skeleton);
    return skeleton;
  }

  /** Lists the ways in which a successful response differs from the description. */
  validateResponse(operationId: string, status: number, body: unknown): string[] {
    const schema = this.description.operations[operationId]?.responses[status];
    if (schema === undefined) return [`${operationId} never responds with status ${status} and a JSON body`];
    if (schema === null) return body ? [`${operationId} has no body`] : [];
    return this.validate(schema, body);
  }

  /** Lists the ways in which an error response differs from the description. */
  validateError(status: number, body: unknown): string[] {
    const name = status === 422 ? 'validation-error' : 'basic-error';
    return this.validate({ $ref: `#/components/schemas/${name}` }, body);
  }

  private buildMinimalValue(schema: JsonSchema = {}): unknown {
    const { $ref, anyOf, type, format, required = [], properties = {} } = schema;
    if ($ref) return this.buildMinimalValue(this.description.schemas[$ref.slice($ref.lastIndexOf('/') + 1)]);
    if (anyOf) return this.buildMinimalValue(anyOf[0]);
    if (schema.enum) return schema.enum[0];
    if (type === 'object') {
      return Object.fromEntries(required.map((field) => [field, this.buildMinimalValue(properties[field])]));
    }
    return MINIMAL_VALUES[format ?? ''] ?? MINIMAL_VALUES[type ?? ''] ?? null;
  }

  private validate(schema: JsonSchema, body: unknown): string[] {
    const validator = this.getValidator(schema);
    if (validator(body)) return [];
    return (validator.errors ?? []).map(({ instancePath, message }) => `${instancePath} ${message}`);
  }

  private getValidator(schema: JsonSchema): ValidateFunction {
    const key = hash('sha1', JSON.stringify(schema));
    let validator = this.validators.get(key);
    if (!validator) {
      const generate = (): string => generateValidatorSource(schema, this.description.schemas);
      validator = loadValidator(readThroughCache(`${this.cacheKey}/${key}.cjs`, generate));
      this.validators.set(key, validator);
    }
    return validator;
  }
}

const loadedSchemas = new Map<GithubProduct, GithubSchemas>();

/** Returns the description that has the operation: only GitHub Enterprise Server has the `enterprise-admin` ones. */
export function getGithubSchemas(operationId = ''): GithubSchemas {
  const product = operationId.startsWith('enterprise-admin/') ? 'ghes-3.19' : 'api.github.com';
  const schemas = loadedSchemas.get(product) ?? new GithubSchemas(product);
  loadedSchemas.set(product, schemas);
  return schemas;
}
