import { z } from 'zod';
import { githubErrorSchema, isGithubPath } from '../github/errors';
import { MEGABYTE } from '../limits';
import { PROBLEM_CONTENT_TYPE, problemSchema } from './problem';
import { bodyLimitOf, type Route } from './route';
import { ROUTES } from './routes';

type Json = Record<string, unknown>;
type SchemaWriter = (schema: z.ZodType, io: 'input' | 'output') => z.core.JSONSchema.BaseSchema;

export function openApiDocument(version: string): Json {
  const schemas: Json = {};
  const write: SchemaWriter = (schema, io) => {
    // Wrapped, so that a named schema becomes a reference even at the top.
    const wrapped = z.toJSONSchema(z.object({ schema }), { io, override: allowNewFields });
    const { $defs, properties } = JSON.parse(
      JSON.stringify(wrapped).replaceAll('#/$defs/', '#/components/schemas/'),
    ) as { $defs?: Json; properties: { schema: z.core.JSONSchema.BaseSchema } };
    Object.assign(schemas, $defs);
    return properties.schema;
  };

  const paths: Record<string, Json> = {};
  for (const [operationId, route] of Object.entries<Route>(ROUTES)) {
    const path = (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {});
    path[route.method.toLowerCase()] = { operationId, ...operation(route, write) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Crowsnest', version, license: { name: 'MIT', identifier: 'MIT' } },
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

/** Answers may gain fields in later releases, so only strict request schemas stay closed. */
function allowNewFields({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: z.core.$ZodTypes;
  jsonSchema: z.core.JSONSchema.BaseSchema;
}): void {
  if (zodSchema instanceof z.ZodObject && !zodSchema.def.catchall) delete jsonSchema.additionalProperties;
}

function operation(route: Route, write: SchemaWriter): Json {
  const needsToken = route.access !== 'public' && route.access !== 'signature';
  const json = (schema: z.ZodType, io: 'input' | 'output', example?: object): Json => ({
    'application/json': { schema: write(schema, io), example },
  });
  const problem = isGithubPath(route.path)
    ? json(githubErrorSchema, 'output')
    : { [PROBLEM_CONTENT_TYPE]: { schema: write(problemSchema, 'output') } };
  return {
    tags: [route.tag],
    summary: route.summary,
    description: [route.description, needsToken && `Least role: \`${route.access}\`.`].filter(Boolean).join('\n\n'),
    security: needsToken ? [{ token: [] }] : [],
    parameters: parameters(route, write),
    requestBody: route.isUpload
      ? { required: true, content: { 'text/csv': { schema: { type: 'string', format: 'binary' } } } }
      : route.body && { required: true, content: json(route.body, 'input', route.bodyExample) },
    responses: {
      [route.status]: {
        description: isGithubPath(route.path) ? "As in GitHub's REST API" : 'Success',
        content: route.response && json(route.response, 'output'),
      },
      ...Object.fromEntries(
        refusals(route).map(([status, description]) => [status, { description, content: problem }]),
      ),
    },
  };
}

function parameters(route: Route, write: SchemaWriter): Json[] {
  const text = { type: 'string' };
  const query = route.query ? write(route.query, 'input') : {};
  return [
    ...[...route.path.matchAll(/:(\w+)/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...Object.entries(query.properties ?? {}).map(([name, schema]) => ({ name, in: 'query', schema })),
    ...Object.entries(route.headers ?? {}).map(([name, description]) => ({
      name,
      in: 'header',
      description,
      schema: text,
    })),
  ];
}

function refusals(route: Route): [string, string][] {
  if (route.access === 'public') return [];
  return Object.entries({
    400: 'Bad input; `errors` names the field and the cause',
    401: 'The token or signature is wrong or missing',
    ...(route.access !== 'signature' && { 403: 'The token may not do this' }),
    ...(route.path.includes(':') && { 404: 'There is no such thing, or it is not yours to see' }),
    ...((route.body ?? route.isUpload) && {
      413: `The body is over ${bodyLimitOf(route) / MEGABYTE} MB, or holds too many entries`,
    }),
    ...(isGithubPath(route.path) && { 422: 'A field or a filter is not valid; `errors` names it' }),
    429: 'Over the rate limit; see `Retry-After`',
    503: 'Something is down, and the outcome is unknown; see `Retry-After`',
    ...route.refusals,
  });
}
