import * as z from 'zod';
import { watchSchema } from '../api/watches';
import { numberedEventSchema } from './cloud-event';

export const WATCH_FAILING = 'crowsnest.watch.failing.v1';
export const WATCH_RECOVERED = 'crowsnest.watch.recovered.v1';

/** The subject is the watch's id. `failing` comes after 15 minutes of failure, and `recovered` only after that. */
export const watchEventSchema = numberedEventSchema.extend({
  type: z.enum([WATCH_FAILING, WATCH_RECOVERED]),
  data: z.object({ watch: watchSchema }),
});
export type WatchEvent = z.infer<typeof watchEventSchema>;
