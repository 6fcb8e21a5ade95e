/** To rebuild its index, the search service asks each source for one page of its data at a time. */
import * as z from 'zod';
import { searchSourceSchema } from '../api/search';
import { ticketSchema } from '../api/tickets';
import { cloudEventSchema } from './cloud-event';
import { contentEventDataSchema } from './content-events';
import { searchableDiagnosisSchema } from './diagnosis-events';

export const SNAPSHOT_REQUESTED = 'crowsnest.snapshot.requested.v1';
export const SNAPSHOT_SENT = 'crowsnest.snapshot.sent.v1';

const requestSchema = z.object({
  source: searchSourceSchema,
  rebuildId: z.string(),
  cursor: z.string().nullable().describe('Where the page starts. Only the source can read it'),
});
export type SnapshotRequest = z.infer<typeof requestSchema>;

/** The subject is the name of the source. */
export const snapshotRequestEventSchema = cloudEventSchema.extend({
  type: z.literal(SNAPSHOT_REQUESTED),
  data: requestSchema,
});

const snapshotItemSchema = contentEventDataSchema
  .pick({ repository: true, label: true, milestone: true, thread: true, comment: true })
  .extend({
    version: z.int().describe('The item shows at least the changes up to this `subjectsequence`'),
    repoId: z.int().optional().describe('Set for content'),
    ticket: ticketSchema.optional(),
    diagnosis: searchableDiagnosisSchema.optional(),
  });
export type SnapshotItem = z.infer<typeof snapshotItemSchema>;

/** The subject is the name of the source. A page takes one or more events. */
export const snapshotEventSchema = cloudEventSchema.extend({
  type: z.literal(SNAPSHOT_SENT),
  data: requestSchema.extend({
    items: z.array(snapshotItemSchema),
    pageEnd: z
      .object({ itemCount: z.int(), nextCursor: z.string().nullable() })
      .optional()
      .describe("Set in a page's last event"),
  }),
});
export type SnapshotEvent = z.infer<typeof snapshotEventSchema>;
