import * as z from 'zod';
import { organizationSchema, tokenSchema, userSchema } from '../api/accounts';
import { numberedEventSchema } from './cloud-event';

/** No event holds a token's secret or its hash. */
export const accountEventSchema = numberedEventSchema.extend({
  type: z.enum([
    'crowsnest.user.created.v1',
    'crowsnest.user.updated.v1',
    'crowsnest.user.deleted.v1',
    'crowsnest.user.recovered.v1',
    'crowsnest.user.purged.v1',
    'crowsnest.organization.created.v1',
    'crowsnest.token.created.v1',
    'crowsnest.token.revoked.v1',
  ]),
  data: z.object({
    user: userSchema.describe('The subject, or the first owner of a new organization'),
    organization: organizationSchema.optional().describe('Present if the subject is a new organization'),
    token: tokenSchema.optional(),
    actor: z.string().nullable(),
  }),
});
export type AccountEvent = z.infer<typeof accountEventSchema>;

/** Returns the logins whose accounts these events leave deleted. */
export function getDeletedLogins(events: readonly AccountEvent[]): Set<string> {
  const logins = new Set<string>();
  for (const { type, data } of events) {
    if (type === 'crowsnest.user.deleted.v1' || type === 'crowsnest.user.purged.v1') logins.add(data.user.login);
    else if (type === 'crowsnest.user.recovered.v1') logins.delete(data.user.login);
  }
  return logins;
}
