import * as z from 'zod';
import { activitySchema } from '../api/momentum';
import { eventTypeSchema, numberedEventSchema } from './cloud-event';

/** The subject is GitHub's id of the repository. Imported and backfilled history is never announced. */
export const momentumEventSchema = numberedEventSchema.extend({
  type: eventTypeSchema('momentum.', activitySchema.shape.type.options),
  data: z.object({
    activity: activitySchema,
    isPrivate: z.boolean(),
    channels: z.array(z.string()).describe('The ids of the channels of the radars that hold it'),
  }),
});
export type MomentumEvent = z.infer<typeof momentumEventSchema>;
