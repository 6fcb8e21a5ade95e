import * as z from 'zod';
import { historyEntrySchema, ticketChangeTypeSchema, ticketSchema } from '../api/tickets';
import { eventTypeSchema, numberedEventSchema } from './cloud-event';

/** The subject is the ticket's id, and the event's number is the ticket's `version`. */
export const ticketEventSchema = numberedEventSchema.extend({
  type: eventTypeSchema('ticket.', ticketChangeTypeSchema.options),
  data: z.object({
    ticket: ticketSchema,
    change: historyEntrySchema,
    commitAuthorEmail: z
      .string()
      .optional()
      .describe('Set if a run broke the ticket. It is in neither the API nor messages'),
  }),
});
export type TicketEvent = z.infer<typeof ticketEventSchema>;
