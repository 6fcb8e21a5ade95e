import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

function fromRequest(read: (request: FastifyRequest) => unknown): () => ParameterDecorator {
  return createParamDecorator((_, context) => read(context.switchToHttp().getRequest<FastifyRequest>()));
}

/** The `Caller`, or null on a route that needs no token. */
export const CurrentCaller = fromRequest((request) => request.caller);

/** The `Identity` that the gateway signed. It is null in the gateway itself. */
export const CurrentIdentity = fromRequest((request) => request.identity);
