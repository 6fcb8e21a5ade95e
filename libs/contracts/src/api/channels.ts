import * as z from 'zod';
import { durationSchema, keywordSchema, lineSchema, parsedString, repoScopeSchema, teamSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { causeNoticeSchema } from './causes';
import { channelHeadersSchema } from './channel-headers';
import { diagnosisSummarySchema } from './diagnoses';
import { digestScheduleSchema, newDigestScheduleSchema } from './digest-schedule';
import { digestSchema } from './digests';
import { activitySchema } from './momentum';
import { PRIORITIES, prioritySchema } from './priority';
import { historyEntrySchema, ticketSchema } from './tickets';
import { watchSchema } from './watches';

export const CHANNEL_KINDS = ['webhook', 'slack', 'discord', 'email', 'pagerduty', 'teams'] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

/** People want one message for a cause. A program behind a webhook expects one for each ticket. */
export function groupsByCauseByDefault(kind: ChannelKind): boolean {
  return kind !== 'webhook';
}

export const CHANNEL_EVENTS = [
  'broke',
  'fixed',
  'watch',
  'failure',
  'reminder',
  'signal',
  'release',
  'prerelease',
  'cause',
] as const;
export type ChannelEvent = (typeof CHANNEL_EVENTS)[number];

/** Nothing would ever resolve a PagerDuty alert about a radar's events. */
export function acceptsEvent(kind: ChannelKind, event: string): boolean {
  return kind !== 'pagerduty' || !['signal', 'release', 'prerelease'].includes(event);
}
export const DEFAULT_CHANNEL_EVENTS: readonly ChannelEvent[] = ['broke', 'fixed', 'watch'];

export const DEFAULT_REMIND_AFTER = '24h';

const addresses = z.union(
  [z.string().max(LIMITS.urlCharacters), z.array(z.string().max(320)).max(LIMITS.mailRecipients)],
  {
    error: 'must be an address, or a list of them',
  },
);

const settingFields = z.strictObject({
  name: lineSchema(LIMITS.teamCharacters).optional().describe('The name that members see'),
  url: z
    .string()
    .trim()
    .min(1)
    .max(LIMITS.urlCharacters)
    .optional()
    .describe(
      'The destination, which every kind but `pagerduty` requires. For e-mail, a `mailto:` or `smtp://` URL. It is never shown again',
    ),
  routingKey: parsedString(
    (input) => (/^[\w-]{1,255}$/.test(input) ? input : undefined),
    'must be the integration key of an Events API v2 integration',
  )
    .optional()
    .describe('The integration key, which a `pagerduty` channel requires. It is never shown again'),
  headers: channelHeadersSchema
    .nullish()
    .describe("A webhook's extra headers. They replace all earlier ones, and their values are never shown again"),
  to: addresses.optional().describe('The recipients of e-mail, unless the URL names them'),
  from: lineSchema(320).optional().describe('The sender of e-mail'),
  secret: parsedString(
    (input) => (/^whsec_[A-Za-z\d+/]{32,86}={0,2}$/.test(input) ? input : undefined),
    'must be whsec_ and base64 of 24 to 64 bytes',
  )
    .optional()
    .describe('The signing secret of a webhook. By default one is generated'),
  events: z
    .array(keywordSchema(CHANNEL_EVENTS))
    .min(1)
    .max(20)
    .optional()
    .describe('By default `broke`, `fixed` and `watch`'),
  repos: z.array(repoScopeSchema).max(LIMITS.patternsPerRule).nullish().describe('Names or patterns; by default all'),
  teams: z.array(teamSchema).max(LIMITS.patternsPerRule).nullish().describe('By default all'),
  priorities: z.array(keywordSchema(PRIORITIES)).max(20).nullish().describe('By default all'),
  groupByCause: z
    .boolean({ error: 'must be true or false' })
    .optional()
    .describe(
      'Send messages about a cause in place of those about its tickets. By default it is off only for a webhook',
    ),
  remindAfter: durationSchema.optional().describe('How long a ticket is open before each reminder; by default `24h`'),
  digest: newDigestScheduleSchema.nullish().describe('When to send the weekly digest. Null, the default, sends none'),
});

export const newChannelSchema = settingFields.extend({ kind: keywordSchema(CHANNEL_KINDS) });
export type NewChannel = z.infer<typeof newChannelSchema>;

export const channelPatchSchema = settingFields.partial().extend({ isEnabled: z.boolean().optional() });
export type ChannelPatch = z.infer<typeof channelPatchSchema>;

export const channelSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    kind: z.enum(CHANNEL_KINDS),
    events: z.array(z.enum(CHANNEL_EVENTS)),
    repos: z
      .array(z.string())
      .nullable()
      .optional()
      .describe("Only admins and the channel's maintainers see this field and those after it"),
    teams: z.array(z.string()).nullable().optional(),
    priorities: z.array(prioritySchema).nullable().optional(),
    groupByCause: z.boolean().optional(),
    remindAfter: z.string().optional(),
    digest: digestScheduleSchema.nullable().optional(),
    isEnabled: z.boolean().optional().describe('It is turned off when the receiver says that it is gone'),
    createdAt: timestampSchema.optional(),
    to: z.array(z.string()).optional().describe('The recipients of e-mail'),
    from: z.string().optional().describe('The sender of e-mail, if the channel has its own'),
    hasOwnUrl: z
      .boolean()
      .optional()
      .describe("False if it sends through the server's mail relay, or to PagerDuty's usual address"),
    headerNames: z.array(z.string()).optional().describe("The names of a webhook's extra headers, if it has any"),
    error: z
      .string()
      .nullable()
      .optional()
      .describe('Why a message waits for a retry or, if none does, why the last message did not arrive whole'),
    warnings: warningsSchema,
  })
  .meta({ id: 'Channel' });
export type Channel = z.infer<typeof channelSchema>;

/** What the gateway tells a service about a channel that a request names. */
export interface NamedChannel extends Pick<Channel, 'id' | 'name' | 'kind' | 'events' | 'isEnabled'> {
  readonly hasDigest: boolean;
}

export const createdChannelSchema = channelSchema.extend({
  secret: z.string().optional().describe('The signing secret of a webhook. It is shown only once'),
});
export type CreatedChannel = z.infer<typeof createdChannelSchema>;

export const channelPreviewRequestSchema = newChannelSchema.extend({
  id: z.uuid().optional().describe('The channel to change. Without it, a new one is meant'),
});
export type ChannelPreviewRequest = z.infer<typeof channelPreviewRequestSchema>;

export const channelPreviewSchema = channelSchema.extend({
  changedSecrets: z.array(z.string()).describe('The secret fields of the request that differ from the stored ones'),
});
export type ChannelPreview = z.infer<typeof channelPreviewSchema>;

const deliveryStatusSchema = z.enum(['pending', 'sent', 'failed']);
const notificationEventSchema = z.enum([...CHANNEL_EVENTS, 'test', 'digest']);

export const channelDeliverySchema = z
  .object({
    id: z.string().describe('Also sent as the `webhook-id` header'),
    event: notificationEventSchema,
    repo: z.string().nullable(),
    headline: z.string(),
    status: deliveryStatusSchema,
    attempts: z.int(),
    error: z.string().nullable().describe("The error of the last attempt, without the receiver's response body"),
    createdAt: timestampSchema,
    lastAttemptAt: timestampSchema.nullable(),
    nextAttemptAt: timestampSchema.nullable(),
    traceId: z.string().optional().describe('The trace id of the request that caused the notification'),
    isSummarized: z.boolean().describe('Whether it was sent together with others, as one summary'),
  })
  .meta({ id: 'ChannelDelivery' });
export type ChannelDelivery = z.infer<typeof channelDeliverySchema>;

export const channelDeliveryQuerySchema = pageQuerySchema.extend({ status: deliveryStatusSchema.optional() });
export type ChannelDeliveryQuery = z.infer<typeof channelDeliveryQuerySchema>;

/** The content of a notification. */
export const noticeSchema = z.object({
  event: notificationEventSchema,
  repo: z.string().nullable().describe("A repository's name, or a watch's target"),
  team: z.string().nullable(),
  ticket: ticketSchema.optional(),
  change: historyEntrySchema.optional(),
  diagnosis: diagnosisSummarySchema.optional().describe('Of the failure that the message is about, if it came in time'),
  cause: causeNoticeSchema.optional(),
  leftCause: z.boolean().optional().describe('True if the ticket is still red, but no longer because of a cause'),
  watch: watchSchema.optional(),
  activity: activitySchema.optional(),
  digest: digestSchema.optional(),
});
export type Notice = z.infer<typeof noticeSchema>;

/** The request body that a `webhook` channel receives. */
export const webhookMessageSchema = z.object({
  type: z.enum(notificationEventSchema.options.map((event) => `crowsnest.${event}` as const)),
  timestamp: timestampSchema,
  data: noticeSchema.extend({ text: z.string(), url: z.string().describe('Its page in the web app') }),
});
export type WebhookMessage = z.infer<typeof webhookMessageSchema>;
