import { z } from 'zod';
import { activitySchema } from '../api/momentum';
import { numberedEventSchema } from './cloud-event';

/** The subject is GitHub's id of the repository. Imported and backfilled history is never announced. */
export const momentumEventSchema = numberedEventSchema.extend({
  type: z.templateLiteral(['crowsnest.momentum.', activitySchema.shape.type, '.v1']),
  data: z.object({ activity: activitySchema, isPrivate: z.boolean() }),
});
export type MomentumEvent = z.infer<typeof momentumEventSchema>;
