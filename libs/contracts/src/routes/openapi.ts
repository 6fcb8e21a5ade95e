import type * as z from 'zod';
import { webhookMessageSchema } from '../api/channels';
import { schemaWriter, type Json, type SchemaWriter } from '../common/json-schemas';
import { PROBLEM_CONTENT_TYPE, problemSchema } from '../common/problem';
import { getAllowedRoles, getBodyLimit, type Route } from '../common/route';
import { githubErrorSchema, isGithubPath } from '../github/errors';
import { MEGABYTE } from '../limits';
import { ROUTES } from './routes';

export function openApiDocument(version: string): Json {
  const schemas: Json = {};
  const write = schemaWriter(schemas);
  const paths: Record<string, Json> = {};
  for (const [operationId, route] of Object.entries<Route>(ROUTES)) {
    const path = (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {});
    path[route.method.toLowerCase()] = { operationId, ...operation(route, write) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Crowsnest', version, license: { name: 'MIT', identifier: 'MIT' } },
    paths,
    webhooks: {
      channel: {
        post: {
          summary: 'What a `webhook` channel is sent, signed by Standard Webhooks',
          requestBody: { content: { 'application/json': { schema: write(webhookMessageSchema, 'output') } } },
          responses: { '2XX': { description: 'Received' } },
        },
      },
    },
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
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
    description: [route.description, needsToken && describeRoles(route)].filter(Boolean).join('\n\n'),
    security: needsToken ? [{ token: [] }] : [],
    parameters: parameters(route, write),
    requestBody: route.isUpload
      ? {
          required: true,
          content: { [route.uploadType ?? 'text/csv']: { schema: { type: 'string', format: 'binary' } } },
        }
      : route.body && { required: true, content: json(route.body, 'input', route.bodyExample) },
    responses: {
      [route.status]: {
        description: isGithubPath(route.path) ? "As in GitHub's REST API" : 'Success',
        content: route.response && json(route.response, 'output'),
      },
      ...Object.fromEntries(
        getErrorResponses(route).map(([status, description]) => [status, { description, content: problem }]),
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

function getErrorResponses(route: Route): [string, string][] {
  if (route.access === 'public') return [];
  return Object.entries({
    400: 'Bad input; `errors` names the field and the cause',
    401: 'The token or signature is wrong or missing',
    ...(route.access !== 'signature' && { 403: 'The token may not do this' }),
    ...(route.path.includes(':') && { 404: 'The resource does not exist, or you may not see it' }),
    ...((route.body ?? route.isUpload) && {
      413: `The body is over ${getBodyLimit(route) / MEGABYTE} MB, or holds too many entries`,
    }),
    ...(isGithubPath(route.path) && { 422: 'A field or a filter is not valid; `errors` names it' }),
    429: 'Over the rate limit, or overloaded; see `Retry-After`',
    503: 'Something is down, and the outcome is unknown; see `Retry-After`',
    ...route.errors,
  });
}

function describeRoles(route: Route): string {
  const roles = getAllowedRoles(route).map((role) => `\`${role}\``);
  return `Roles: ${roles.join(', ')}${route.allowsMaintainers ? ", and a team's maintainers for what is their team's" : ''}.`;
}
