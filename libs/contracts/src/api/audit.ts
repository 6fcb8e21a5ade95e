import * as z from 'zod';
import { keywordSchema, lineSchema, parsedString } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { parseTimestamp } from '../text/timestamps';

export const AUDIT_ACTIONS = [
  'session.started',
  'session.refused',
  'session.ended',
  'sign-in-link.created',
  'user.created',
  'user.updated',
  'user.deleted',
  'user.recovered',
  'user.purged',
  'user.unblocked',
  'team.created',
  'team.deleted',
  'team.member-added',
  'team.member-updated',
  'team.member-removed',
  'token.created',
  'token.revoked',
  'badge.created',
  'badge.revoked',
  'channel.created',
  'channel.updated',
  'channel.deleted',
  'tracker.created',
  'tracker.updated',
  'tracker.deleted',
  'policy.created',
  'policy.updated',
  'policy.deleted',
  'log-rule.created',
  'log-rule.updated',
  'log-rule.deleted',
  'watch.created',
  'watch.updated',
  'watch.deleted',
  'mirror.created',
  'mirror.detached',
  'mirror.deleted',
  'issuer.created',
  'issuer.updated',
  'issuer.deleted',
  'backup.created',
  'secret.viewed',
  'rerun.requested',
] as const;
export type AuditAction = (typeof AUDIT_ACTIONS)[number];

/** `before` and `after` are stored as they are, so they must hold no secret. */
export interface AuditFields {
  readonly action: AuditAction;
  readonly target: string;
  readonly targetId?: string;
  readonly before?: object;
  readonly after?: object;
}

const stateSchema = z.record(z.string(), z.unknown()).nullable();

export const auditEntrySchema = z
  .object({
    id: z.uuid(),
    time: timestampSchema,
    actor: z.string().nullable().describe('A login. It is null for what Crowsnest did by itself, and for a stranger'),
    tokenId: z.string().nullable().describe('The token that the actor used, if any'),
    address: z.string().nullable().describe("The actor's IP address"),
    action: z
      .string()
      .describe(`One of ${AUDIT_ACTIONS.map((action) => `\`${action}\``).join(', ')}. Later versions add more`),
    target: z.string().describe("What it is about, such as a login or a channel's name"),
    targetId: z.string().nullable(),
    before: stateSchema.describe('Its fields before the change, without secrets'),
    after: stateSchema.describe('Its fields after the change, or the details of an action that changes nothing'),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof auditEntrySchema>;

const AUDIT_FORMATS = ['json', 'csv', 'ndjson'] as const;

const timeSchema = parsedString(parseTimestamp, 'must be a time such as 2027-03-01T12:00:00Z, or a date');

export const auditQuerySchema = pageQuerySchema.extend({
  actor: lineSchema(100).optional().describe('A login'),
  action: lineSchema(100).toLowerCase().optional().describe('An action, or its first part, such as `channel`'),
  target: lineSchema(300).optional().describe('A part of the target, or its whole id'),
  since: timeSchema.optional().describe('Inclusive'),
  until: timeSchema.optional().describe('Exclusive'),
  format: keywordSchema(AUDIT_FORMATS)
    .optional()
    .describe('`csv` and `ndjson` give a file of all matches, without pages'),
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;
