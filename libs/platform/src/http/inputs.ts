import { decodeText, JsonError, jsonValues, parseGithubInput, parseInput, ApiError } from '@crowsnest/contracts';
import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';

function fromRequest(read: (request: FastifyRequest) => unknown): ParameterDecorator {
  return createParamDecorator((_, context) => read(context.switchToHttp().getRequest<FastifyRequest>()))();
}

export function bodyBytesOf(request: FastifyRequest): Buffer {
  return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
}

export function readJson(text: string): unknown {
  try {
    const [first, second] = jsonValues(text);
    if (second) throw new ApiError('bad-input', 'The body must be one JSON object.');
    return first?.value;
  } catch (error) {
    if (error instanceof JsonError) throw new ApiError('bad-input', `The body ${error.message}`);
    throw error;
  }
}

export function readJsonObject(text: string): object {
  const value = readJson(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new ApiError('bad-input', 'The body must be one JSON object.');
}

/** Reads a body as GitHub does, where none at all is an empty object. */
export function githubBodyOf<T>(request: FastifyRequest, resource: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = readJson(decodeText(bodyBytesOf(request))) ?? {};
  } catch (error) {
    throw error instanceof ApiError
      ? new ApiError('bad-input', 'Problems parsing JSON', [{ message: error.message }])
      : error;
  }
  if (typeof value !== 'object') throw new ApiError('bad-input', 'Body should be a JSON object');
  return parseGithubInput(resource, schema, value);
}

/** An empty parameter, as in `?status=&repo=acme/api`, counts as absent. */
export function queryOf(request: FastifyRequest): object {
  return Object.fromEntries(Object.entries(request.query as object).filter(([, value]) => value !== ''));
}

export function CurrentCaller(): ParameterDecorator {
  return fromRequest((request) => request.caller);
}

/** Only behind the gateway. */
export function CurrentIdentity(): ParameterDecorator {
  return fromRequest((request) => request.identity);
}

export function Traceparent(): ParameterDecorator {
  return fromRequest((request) => request.span.traceparent);
}

export function BodyBytes(): ParameterDecorator {
  return fromRequest(bodyBytesOf);
}

/** Read as JSON whatever the content type says, because `curl -d` calls everything a form. */
export function ValidBody(schema: z.ZodType): ParameterDecorator {
  return fromRequest((request) => parseInput(schema, readJsonObject(decodeText(bodyBytesOf(request)) || '{}')));
}

export function ValidQuery(schema: z.ZodType): ParameterDecorator {
  return fromRequest((request) => parseInput(schema, queryOf(request)));
}
