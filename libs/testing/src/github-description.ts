import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readPackageVersion, readThroughCache } from './disk-cache';

export type GithubProduct = 'api.github.com' | 'ghes-3.19';

export interface JsonSchema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly enum?: unknown[];
  readonly anyOf?: JsonSchema[];
  readonly required?: string[];
  readonly properties?: Record<string, JsonSchema>;
}

export interface GithubOperation {
  /** The method and path, such as `GET /users/{username}`. */
  readonly request: string;
  /** The schema of the JSON body for each documented status. It is null if the response has no body. */
  readonly responses: Record<string, JsonSchema | null | undefined>;
}

/** The parts of GitHub's OpenAPI description that the tests use. */
export interface GithubDescription {
  /** The operations by their id. */
  readonly operations: Record<string, GithubOperation | undefined>;
  readonly schemas: Record<string, JsonSchema | undefined>;
}

const PACKAGE_FOLDER = join(process.cwd(), 'tools/github-schemas/node_modules/@octokit/openapi');

/** Increase this number when you change what is cached here or in `json-schema-validator.ts`. */
const CACHE_FORMAT = 1;

const jsonSchema = z.custom<JsonSchema>();
const openApiResponse = z.object({
  content: z.record(z.string(), z.object({ schema: jsonSchema.optional() })).optional(),
});
const openApiOperation = z.object({ operationId: z.string(), responses: z.record(z.string(), openApiResponse) });
const openApiDocument = z.object({
  paths: z.record(z.string(), z.record(z.string(), openApiOperation)),
  components: z.object({ schemas: z.record(z.string(), jsonSchema) }),
});

/** Returns the folder, within the cache, for everything that is derived from the product's description. */
export function getCacheKey(product: GithubProduct): string {
  const versions = [PACKAGE_FOLDER, 'node_modules/ajv', 'node_modules/ajv-formats'].map(readPackageVersion);
  return `${product}-${hash('sha1', [CACHE_FORMAT, ...versions].join(' ')).slice(0, 12)}`;
}

/** The published file has over 10 MB and takes seconds to convert, so the result is cached on disk. */
export function loadGithubDescription(product: GithubProduct): GithubDescription {
  const text = readThroughCache(`${getCacheKey(product)}/description.json`, () => JSON.stringify(convert(product)));
  return z.custom<GithubDescription>().parse(JSON.parse(text));
}

function convert(product: GithubProduct): GithubDescription {
  const text = readFileSync(join(PACKAGE_FOLDER, `generated/${product}.json`), 'utf8');
  const { paths, components } = openApiDocument.parse(JSON.parse(text, toJsonSchema));

  const operations: GithubDescription['operations'] = {};
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const responses: GithubOperation['responses'] = {};
      for (const [status, { content }] of Object.entries(operation.responses)) {
        responses[status] = content ? content['application/json']?.schema : null;
      }
      operations[operation.operationId] = { request: `${method.toUpperCase()} ${path}`, responses };
    }
  }
  // Webhook payloads make up most of the schemas, and no test checks one.
  const schemas = Object.entries(components.schemas).filter(([name]) => !name.startsWith('webhook-'));
  return { operations, schemas: Object.fromEntries(schemas) };
}

/** A reviver for `JSON.parse` that drops documentation, and rewrites OpenAPI's `nullable` as JSON Schema. */
function toJsonSchema(key: string, value: unknown): unknown {
  if (key === 'example' || key === 'examples' || key === 'discriminator') return undefined;
  if (key === 'description' && typeof value === 'string') return undefined;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const { nullable, ...schema } = value as { nullable?: unknown };
  if (typeof nullable !== 'boolean') return value;
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}
