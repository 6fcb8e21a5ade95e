import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { getBodyBytes } from './request-body';

function fromRequest(read: (request: FastifyRequest) => unknown): () => ParameterDecorator {
  return createParamDecorator((_, context) => read(context.switchToHttp().getRequest<FastifyRequest>()));
}

/** The `Caller`, or null on a route that needs no token. */
export const CurrentCaller = fromRequest((request) => request.caller);

/** The `Identity` that the gateway signed. It is null in the gateway itself. */
export const CurrentIdentity = fromRequest((request) => request.identity);

/** The W3C trace context of the request's span, to be passed on in the events that it causes. */
export const Traceparent = fromRequest((request) => request.span.traceparent);

/** The body as a `Buffer`, which is empty if there is none. */
export const BodyBytes = fromRequest(getBodyBytes);
