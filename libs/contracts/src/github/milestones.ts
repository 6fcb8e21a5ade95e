import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { clearable, freeText, listQuerySchema, oneOf, timestamp, title } from './fields';

export const newMilestoneSchema = z.object({
  title,
  state: oneOf('open', 'closed').optional(),
  description: clearable(freeText(CONTENT_LIMITS.milestoneDescriptionCharacters)),
  due_on: clearable(timestamp),
});
export type NewMilestone = z.infer<typeof newMilestoneSchema>;

export const milestonePatchSchema = newMilestoneSchema.extend({ title: title.optional() });
export type MilestonePatch = z.infer<typeof milestonePatchSchema>;

export const milestoneQuerySchema = listQuerySchema.extend({
  state: oneOf('open', 'closed', 'all').default('open'),
  sort: oneOf('due_on', 'completeness').default('due_on'),
  direction: oneOf('asc', 'desc').default('asc'),
});
export type MilestoneQuery = z.infer<typeof milestoneQuerySchema>;
