import { ROUTES, type Caller, type Receipt } from '@crowsnest/contracts';
import { BodyBytes, CurrentCaller, Serves, Traceparent } from '@crowsnest/platform';
import { Controller, Headers } from '@nestjs/common';
import { PlainEventsService } from './plain-events.service';

@Controller()
export class PlainEventsController {
  constructor(private readonly events: PlainEventsService) {}

  @Serves(ROUTES.reportEvents)
  report(
    @BodyBytes() body: Buffer,
    @CurrentCaller() caller: Caller,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Traceparent() traceparent: string,
  ): Promise<Receipt> {
    return this.events.receiveBatch({ body, caller, idempotencyKey, traceparent });
  }
}
