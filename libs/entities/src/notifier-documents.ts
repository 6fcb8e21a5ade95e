/**
 * The JSON documents that the notifier stores. Tickets and notices are copied from events, and so use the events' own
 * schemas, which have to accept what earlier releases published.
 */
import {
  causeSchema,
  CHANNEL_EVENTS,
  CHANNEL_KINDS,
  diagnosisSummarySchema,
  digestScheduleSchema,
  noticeSchema,
  prioritySchema,
  ticketSchema,
} from '@crowsnest/contracts';
import * as z from 'zod';
import { episodeOutcomeSchema } from './tracker-documents';

const storedChannelSchema = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(CHANNEL_KINDS),
  events: z.array(z.enum(CHANNEL_EVENTS)),
  repos: z.array(z.string()).nullable(),
  teams: z.array(z.string()).nullable(),
  priorities: z.array(prioritySchema).nullable().optional(),
  /** If absent, it depends on the kind. */
  groupByCause: z.boolean().optional(),
  remindAfter: z.string(),
  /** A digest that fell due before `since` is not sent. */
  digest: z.object({ schedule: digestScheduleSchema, since: z.string() }).optional(),
  isEnabled: z.boolean(),
  createdAt: z.string(),
  url: z.string(),
  to: z.array(z.string()).optional(),
  from: z.string().optional(),
  secret: z.string().optional(),
  routingKey: z.string().optional(),
  /** A JSON object, kept as text so that it is encrypted like the other secrets. */
  headers: z.string().optional(),
  /**
   * How often the channel's retries have been reset, by a new destination or a successful test. It is a count rather
   * than a time because replicas' clocks differ.
   */
  mends: z.number().optional(),
});
/** The URL, the secret, the routing key and the headers' values must never be shown. */
export type StoredChannel = z.infer<typeof storedChannelSchema>;

export const channelListSchema = z.array(storedChannelSchema);

export const queuedDeliverySchema = z.object({
  id: z.string(),
  notice: noticeSchema,
  status: z.enum(['pending', 'sent', 'failed']),
  attempts: z.number(),
  error: z.string().nullable(),
  createdAt: z.string(),
  lastAttemptAt: z.string().nullable(),
  nextAttemptAt: z.string().nullable(),
  isSummarized: z.boolean(),
  /** When it was created, or when someone asked for it to be sent again. */
  queuedAt: z.string(),
  /** The failed attempts since then. Throttled attempts are not counted. */
  failures: z.number(),
  /** The failures that the message is about. If causes explain them all, a channel that groups by cause drops it. */
  failureIds: z.array(z.string()).optional(),
  /** The channel's `mends` at the last attempt. */
  mends: z.number().optional(),
});
/** One notice for one channel. If it was read from the queue, it has the version of its item there. */
export type QueuedDelivery = z.infer<typeof queuedDeliverySchema> & { queueVersion?: number };

export const queuedDigestSchema = z.object({ deliveryId: z.string() });
export type QueuedDigest = z.infer<typeof queuedDigestSchema>;

export const notificationStateSchema = z.object({
  /** The sequence number of the subject's last event that was applied. */
  seen: z.number(),
  /** Set while the ticket is open. `remindedAt` is by channel id. */
  open: z.object({ ticket: ticketSchema, since: z.string(), remindedAt: z.record(z.string(), z.string()) }).optional(),
  /** True if the ticket broke while it was snoozed, and that has yet to be announced. */
  isOwed: z.boolean().optional(),
  /** The failures that broke the ticket since it was last green. Absent if some break cannot be part of a cause. */
  breaks: z.array(z.string()).optional(),
  /** The ids of the PagerDuty channels that have an open alert about it. */
  alerted: z.array(z.string()).optional(),
  /** Set while the ticket is red, unless a watch's first poll found it so. */
  brokeAt: z.string().optional(),
  /** How the ticket last stopped being red, in each of its latest episodes. */
  outcomes: z.array(episodeOutcomeSchema).optional(),
  /** The latest workflows that stopped counting as red without a pass, and have not been red since. */
  unfixedWorkflows: z
    .array(z.object({ episode: z.number(), at: z.string(), workflow: z.string(), text: z.string() }))
    .optional(),
});
/** What the notifier remembers about a ticket, a watch, a signal or a release. */
export type NotificationState = z.infer<typeof notificationStateSchema>;

export const copiedDiagnosisSchema = z.object({ sequence: z.number(), diagnosis: diagnosisSummarySchema });
export type CopiedDiagnosis = z.infer<typeof copiedDiagnosisSchema>;

export const copiedCauseSchema = z.object({ sequence: z.number(), cause: causeSchema });
export type CopiedCause = z.infer<typeof copiedCauseSchema>;

const lastMessageSchema = z.object({
  at: z.string(),
  isClosed: z.boolean(),
  /** How many of the channel's repositories were in the cause. */
  repoCount: z.number(),
  /** The latest time at which one of them had turned red again. */
  failedAgainAt: z.string().optional(),
  updateCount: z.number(),
  /** True if it is a PagerDuty channel with an open alert about the cause. */
  isAlerted: z.boolean().optional(),
});
/** What a channel last heard about a cause. */
export type LastCauseMessage = z.infer<typeof lastMessageSchema>;

export const causeMessagesSchema = z.object({
  /** The sequence number of the cause's last event that has been considered. */
  seen: z.number(),
  isClosed: z.boolean(),
  /** When an update or a reminder falls due. */
  nextAt: z.string().optional(),
  byChannel: z.record(z.string(), lastMessageSchema),
});
export type CauseMessages = z.infer<typeof causeMessagesSchema>;
