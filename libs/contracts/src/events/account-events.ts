import { z } from 'zod';
import { tokenSchema, userSchema } from '../api/accounts';
import { numberedEventSchema } from './cloud-event';

/** The subject is the user's id. No event holds a token's secret or its hash. */
export const accountEventSchema = numberedEventSchema.extend({
  type: z.enum(['crowsnest.user.created.v1', 'crowsnest.token.created.v1', 'crowsnest.token.revoked.v1']),
  data: z.object({ user: userSchema, token: tokenSchema.optional(), actor: z.string().nullable() }),
});
export type AccountEvent = z.infer<typeof accountEventSchema>;
