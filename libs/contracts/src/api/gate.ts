import * as z from 'zod';
import { repoScopeSchema } from '../common/fields';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { ticketQuerySchema, ticketSchema } from './tickets';
import { redWorkflowSchema } from './workflows';

const scopeSchema = repoScopeSchema.describe('A name, or a pattern such as `acme/shop-*`');
const waitSchema = z.coerce
  .number()
  .int()
  .min(0)
  .max(LIMITS.maxGateWaitSeconds)
  .default(LIMITS.defaultGateWaitSeconds)
  .describe('The most seconds to wait for the reports that were accepted before this call');
const backlogSchema = z
  .int()
  .describe(
    'The events from before this call that were still not applied after the wait. Above 0, do not trust the rest',
  );

export const gateQuerySchema = z.strictObject({ repo: scopeSchema, wait: waitSchema });
export type GateQuery = z.infer<typeof gateQuerySchema>;

export const failingWorkflowsSchema = z
  .object({
    repoCount: z.int().describe('The number of known repositories that match'),
    backlog: backlogSchema,
    failingCount: z.int(),
    failing: z
      .array(z.object({ repo: z.string(), ...redWorkflowSchema.shape }))
      .describe(`The first ${LIMITS.pageItems}, by repository`),
  })
  .meta({ id: 'FailingWorkflows' });
export type FailingWorkflows = z.infer<typeof failingWorkflowsSchema>;

export const gateSchema = z
  .object({
    repo: z.string(),
    isOpen: z.boolean().describe('True only if there is no reason against a deploy'),
    repoCount: z.int().describe('The number of known repositories that match'),
    reasons: z.array(z.object({ kind: z.enum(['red', 'unknown', 'watch', 'backlog']), message: z.string() })),
  })
  .meta({ id: 'Gate' });
export type Gate = z.infer<typeof gateSchema>;

export const ticketCheckQuerySchema = ticketQuerySchema
  .omit({ status: true, red: true, cursor: true })
  .extend({ repo: scopeSchema.optional(), wait: waitSchema });
export type TicketCheckQuery = z.infer<typeof ticketCheckQuerySchema>;

export const ticketCheckSchema = z
  .object({
    isGreen: z.boolean().describe('True only if no matching ticket is red, and there is no backlog'),
    backlog: backlogSchema,
    items: z.array(ticketSchema).describe('Red tickets'),
    hasMore: z.boolean().describe('If true, `items` holds only some of the red tickets, and not the first in order'),
    warnings: warningsSchema,
  })
  .meta({ id: 'TicketCheck' });
export type TicketCheck = z.infer<typeof ticketCheckSchema>;

export function describeBacklog(backlog: number): string {
  const events = backlog === 1 ? '1 earlier event has' : `${backlog.toLocaleString('en')} earlier events have`;
  return `${events} not been applied yet, so a failure could be missing. Try again, or wait longer.`;
}
