import { ROUTES, type Caller, type Receipt } from '@crowsnest/contracts';
import { getBodyBytes, Serves } from '@crowsnest/platform';
import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { PlainEventsService } from './plain-events.service';

@Controller()
export class PlainEventsController {
  constructor(private readonly events: PlainEventsService) {}

  @Serves(ROUTES.reportEvents)
  report(@Req() request: FastifyRequest): Promise<Receipt> {
    return this.events.receiveBatch({
      body: getBodyBytes(request),
      caller: request.caller as Caller,
      idempotencyKey: request.headers['idempotency-key']?.toString(),
      traceparent: request.span.traceparent,
    });
  }
}
