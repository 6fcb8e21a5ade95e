import * as z from 'zod';
import { deadLetterSchema } from '../api/dead-letters';
import { cloudEventSchema } from './cloud-event';

export const RECORD_REJECTED = 'crowsnest.record.rejected.v1';

export const deadLetterEventSchema = cloudEventSchema.extend({
  type: z.literal(RECORD_REJECTED),
  data: deadLetterSchema,
});
export type DeadLetterEvent = z.infer<typeof deadLetterEventSchema>;
