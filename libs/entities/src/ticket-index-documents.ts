/** The JSON documents from which lists of tickets get their totals. */
import { categorySchema, prioritySchema } from '@crowsnest/contracts';
import * as z from 'zod';

/** A ticket's state in lists. A `grouped` ticket is red, but only because of causes. */
export const LIST_STATES = ['red', 'grouped', 'passing', 'done'] as const;
export type ListState = (typeof LIST_STATES)[number];

const facetsSchema = z.object({
  state: z.enum(LIST_STATES),
  priority: prioritySchema,
  owner: z.string(),
  team: z.string().nullable(),
  assignee: z.string().nullable(),
  causes: z.array(z.string()),
  sources: z.array(z.string()),
  categories: z.array(categorySchema),
  isFlaky: z.boolean(),
  isSnoozed: z.boolean(),
});
/** What the filters of a list ask about a ticket. */
export type Facets = z.infer<typeof facetsSchema>;

export const counterSchema = z.object({ facets: facetsSchema.partial(), count: z.number() });
/** The number of tickets in one scope that have these facets. */
export type StoredCounter = z.infer<typeof counterSchema>;

const countChangeSchema = z.object({ facets: facetsSchema.optional(), change: z.number() });
/** A change in the number of tickets that have these facets or, without facets, in the number of repositories. */
export type CountChange = z.infer<typeof countChangeSchema>;

export const countJournalSchema = z.array(countChangeSchema);
