import { decodeText, JsonError, jsonValues, parseOrRefuse, Refusal } from '@crowsnest/contracts';
import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';

function fromRequest(read: (request: FastifyRequest) => unknown): ParameterDecorator {
  return createParamDecorator((_, context) => read(context.switchToHttp().getRequest<FastifyRequest>()))();
}

export function bodyBytesOf(request: FastifyRequest): Buffer {
  return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
}

export function readJsonObject(text: string): object {
  try {
    const [first, second] = jsonValues(text);
    const value = first?.value;
    if (typeof value === 'object' && value !== null && !Array.isArray(value) && !second) return value;
  } catch (error) {
    if (error instanceof JsonError) throw new Refusal('bad-input', `The body ${error.message}`);
    throw error;
  }
  throw new Refusal('bad-input', 'The body must be one JSON object.');
}

export function CurrentCaller(): ParameterDecorator {
  return fromRequest((request) => request.caller);
}

export function BodyBytes(): ParameterDecorator {
  return fromRequest(bodyBytesOf);
}

/** Read as JSON whatever the content type says, because `curl -d` calls everything a form. */
export function ValidBody(schema: z.ZodType): ParameterDecorator {
  return fromRequest((request) => parseOrRefuse(schema, readJsonObject(decodeText(bodyBytesOf(request)))));
}

/** An empty parameter, as in `?status=&repo=acme/api`, counts as absent. */
export function ValidQuery(schema: z.ZodType): ParameterDecorator {
  return fromRequest((request) => {
    const given = Object.entries(request.query as object).filter(([, value]) => value !== '');
    return parseOrRefuse(schema, Object.fromEntries(given));
  });
}
