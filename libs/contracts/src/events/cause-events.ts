import * as z from 'zod';
import { causeRepoSchema, causeSchema } from '../api/causes';
import { timestampSchema } from '../common/timestamp';
import { numberedEventSchema } from './cloud-event';

export const CAUSE_UPDATED = 'crowsnest.cause.updated.v1';

export const causeRepoUpdateSchema = causeRepoSchema.extend({
  lastFailedAt: timestampSchema,
  failureIds: z.array(z.string()).describe('Its latest failures that belong to the cause'),
});
export type CauseRepoUpdate = z.infer<typeof causeRepoUpdateSchema>;

/** The subject is the cause's id. The first event opens it. */
export const causeUpdatedSchema = numberedEventSchema.extend({
  type: z.literal(CAUSE_UPDATED),
  data: z.object({
    cause: causeSchema,
    repos: z.array(causeRepoUpdateSchema).describe('Only those that have joined or changed'),
    assignedBy: z.string().optional().describe('Set if this person has just given the cause its assignee'),
  }),
});
export type CauseUpdated = z.infer<typeof causeUpdatedSchema>;
