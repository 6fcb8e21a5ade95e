import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { LIMITS } from '../limits';
import { historyEntrySchema, ticketSchema } from './tickets';
import { durationSchema, lineSchema, repoScopeSchema, teamSchema, parsedString } from './fields';
import { activitySchema } from './momentum';
import { pageQuerySchema } from './paging';
import { normalizeKey } from './reports';
import { watchSchema } from './watches';

export const CHANNEL_KINDS = ['webhook', 'slack', 'discord', 'email'] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

export const CHANNEL_EVENTS = [
  'broke',
  'fixed',
  'watch',
  'failure',
  'reminder',
  'signal',
  'release',
  'prerelease',
] as const;
export type ChannelEvent = (typeof CHANNEL_EVENTS)[number];
export const DEFAULT_CHANNEL_EVENTS: readonly ChannelEvent[] = ['broke', 'fixed', 'watch'];

function wordOf<Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess((typed) => {
    const bare = typeof typed === 'string' ? normalizeKey(typed) : undefined;
    return words.find((word) => word === bare || `${word}s` === bare) ?? typed;
  }, z.enum(words));
}

const addresses = z.union(
  [z.string().max(LIMITS.urlCharacters), z.array(z.string().max(320)).max(LIMITS.mailRecipients)],
  {
    error: 'must be an address, or a list of them',
  },
);

const settingFields = z.strictObject({
  name: lineSchema(LIMITS.teamCharacters).optional().describe('What members see'),
  url: z
    .string()
    .trim()
    .min(1)
    .max(LIMITS.urlCharacters)
    .describe('For e-mail `mailto:` or `smtp://`. It is never shown again'),
  to: addresses.optional().describe('For e-mail, unless the URL says'),
  from: lineSchema(320).optional().describe('For e-mail'),
  secret: parsedString(
    (typed) => (/^whsec_[A-Za-z\d+/]{32,86}={0,2}$/.test(typed) ? typed : undefined),
    'must be whsec_ and base64 of 24 to 64 bytes',
  )
    .optional()
    .describe('For a webhook; by default one is made'),
  events: z.array(wordOf(CHANNEL_EVENTS)).min(1).max(20).optional().describe('By default `broke`, `fixed` and `watch`'),
  repos: z.array(repoScopeSchema).max(LIMITS.patternsPerRule).nullish().describe('Names or patterns; by default all'),
  teams: z.array(teamSchema).max(LIMITS.patternsPerRule).nullish().describe('By default all'),
  remindAfter: durationSchema.optional().describe('How long a ticket is open before each reminder; by default `24h`'),
});

export const newChannelSchema = settingFields.extend({ kind: wordOf(CHANNEL_KINDS) });
export type NewChannel = z.infer<typeof newChannelSchema>;

export const channelPatchSchema = settingFields.partial().extend({ isEnabled: z.boolean().optional() });
export type ChannelPatch = z.infer<typeof channelPatchSchema>;

export const channelSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    kind: z.enum(CHANNEL_KINDS),
    events: z.array(z.enum(CHANNEL_EVENTS)),
    repos: z.array(z.string()).nullable().optional().describe('This and what follows are for admins'),
    teams: z.array(z.string()).nullable().optional(),
    remindAfter: z.string().optional(),
    isEnabled: z.boolean().optional().describe('A 410 from the receiver turns it off'),
    createdAt: timestampSchema.optional(),
  })
  .meta({ id: 'Channel' });
export type Channel = z.infer<typeof channelSchema>;

export const createdChannelSchema = channelSchema.extend({
  secret: z.string().optional().describe('Of a webhook; shown only this once'),
});
export type CreatedChannel = z.infer<typeof createdChannelSchema>;

const messageStatusSchema = z.enum(['pending', 'sent', 'failed']);
const noticeEventSchema = z.enum([...CHANNEL_EVENTS, 'test']);

export const channelDeliverySchema = z
  .object({
    id: z.string().describe('Also its `webhook-id`'),
    event: noticeEventSchema,
    repo: z.string().nullable(),
    headline: z.string(),
    status: messageStatusSchema,
    attempts: z.int(),
    error: z.string().nullable().describe("Of the last attempt, without the receiver's reply"),
    createdAt: timestampSchema,
    lastAttemptAt: timestampSchema.nullable(),
    nextAttemptAt: timestampSchema.nullable(),
    traceId: z.string().optional().describe('Of the request that caused it'),
    isSummarized: z.boolean().describe('Whether it went out with others, as one summary'),
  })
  .meta({ id: 'ChannelDelivery' });
export type ChannelDelivery = z.infer<typeof channelDeliverySchema>;

export const channelDeliveryQuerySchema = pageQuerySchema.extend({ status: messageStatusSchema.optional() });
export type ChannelDeliveryQuery = z.infer<typeof channelDeliveryQuerySchema>;

/** What people are told of. */
export const noticeSchema = z.object({
  event: noticeEventSchema,
  repo: z.string().nullable().describe("A repository's name, or a watch's target"),
  team: z.string().nullable(),
  ticket: ticketSchema.optional(),
  change: historyEntrySchema.optional(),
  watch: watchSchema.optional(),
  activity: activitySchema.optional(),
});
export type Notice = z.infer<typeof noticeSchema>;

/** The body that a `webhook` channel is sent. */
export const webhookMessageSchema = z.object({
  type: z.enum(noticeEventSchema.options.map((event) => `crowsnest.${event}` as const)),
  timestamp: timestampSchema,
  data: noticeSchema.extend({ text: z.string(), url: z.string().describe('Its page in the web app') }),
});
export type WebhookMessage = z.infer<typeof webhookMessageSchema>;
