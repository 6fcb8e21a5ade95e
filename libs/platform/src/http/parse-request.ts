import { ApiError, decodeText, JsonError, jsonValues, parseGithubInput } from '@crowsnest/contracts';
import type { FastifyRequest } from 'fastify';
import type * as z from 'zod';
import { getBodyBytes } from './request-body';

export function parseJson(text: string): unknown {
  try {
    const [first, second] = jsonValues(text);
    if (second) throw new ApiError('bad-input', 'The body must be one JSON object.');
    return first?.value;
  } catch (error) {
    if (error instanceof JsonError) throw new ApiError('bad-input', `The body ${error.message}`);
    throw error;
  }
}

export function parseJsonObject(text: string): object {
  const value = parseJson(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new ApiError('bad-input', 'The body must be one JSON object.');
}

/** Parses and validates a body as GitHub does, with GitHub's errors. A missing body counts as an empty object. */
export function parseGithubBody<T>(request: FastifyRequest, resource: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = parseJson(decodeText(getBodyBytes(request))) ?? {};
  } catch (error) {
    throw error instanceof ApiError
      ? new ApiError('bad-input', 'Problems parsing JSON', [{ message: error.message }])
      : error;
  }
  if (typeof value !== 'object') throw new ApiError('bad-input', 'Body should be a JSON object');
  return parseGithubInput(resource, schema, value);
}

/** An empty parameter, such as `status` in `?status=&repo=acme/api`, counts as absent. */
export function omitEmptyParameters(query: unknown): object {
  return Object.fromEntries(Object.entries(query as object).filter(([, value]) => value !== ''));
}
