/** The JSON documents that the notifier stores about trackers. */
import { prioritySchema, TRACKER_KINDS } from '@crowsnest/contracts';
import * as z from 'zod';

const storedTrackerSchema = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(TRACKER_KINDS),
  url: z.string(),
  project: z.string(),
  email: z.string().nullable(),
  token: z.string(),
  issueType: z.string().nullable(),
  labels: z.array(z.string()),
  fields: z.record(z.string(), z.unknown()),
  onFixed: z.enum(['close', 'comment']),
  closeTransition: z.string().nullable(),
  allowPublic: z.boolean(),
  rule: z
    .object({
      redFor: z.string(),
      priorities: z.array(prioritySchema).nullish(),
      repos: z.array(z.string()).nullish(),
      teams: z.array(z.string()).nullish(),
    })
    .nullable(),
  isEnabled: z.boolean(),
  createdAt: z.string(),
  /** The rule applies only to what has broken since then. */
  ruleSince: z.string(),
  /** Grows with each change, which makes the failed calls due again. */
  revision: z.number(),
});
/** The token must never be shown. */
export type StoredTracker = z.infer<typeof storedTrackerSchema>;

export const trackerListSchema = z.array(storedTrackerSchema);

/** `unfixed` means that it no longer counts as red, although no run has shown that it is fixed. */
const buildStatusSchema = z.enum(['red', 'fixed', 'unfixed']);

const buildStateSchema = z.object({ status: buildStatusSchema, text: z.string() });
/** How a ticket's episode or a cause stands, and the sentences that say so. */
export type BuildState = z.infer<typeof buildStateSchema>;

export const episodeOutcomeSchema = buildStateSchema.extend({ episode: z.number(), team: z.string().nullable() });

const trackerSubjectSchema = z.object({ id: z.string(), episode: z.number().nullable() });
/** One episode of a ticket or, without an episode, a cause. */
export type TrackerSubject = z.infer<typeof trackerSubjectSchema>;

export const storedTrackerItemSchema = z.object({
  /** It is also written into the issue, so that the issue can be found after a lost response. */
  id: z.string(),
  subject: trackerSubjectSchema,
  trackerId: z.string(),
  trackerName: z.string(),
  requestedBy: z.string().nullable(),
  createdAt: z.string(),
  /** `site` is the tracker's URL at the time. The same key at another site is another issue. */
  issue: z.object({ key: z.string(), url: z.string(), site: z.string() }).optional(),
  /** Set from before a request to create the issue until it is known what came of that. */
  sent: z.object({ at: z.string(), site: z.string(), project: z.string() }).optional(),
  isLinked: z.boolean(),
  /** An unlinked item is kept, so that the rule does not create it again. */
  isUnlinked: z.boolean(),
  isClosed: z.boolean(),
  /** True if the response to closing it was lost. */
  mayBeClosed: z.boolean(),
  build: buildStateSchema,
  /** When the episode or the cause was first seen to be over. */
  overAt: z.string().optional(),
  /** What the issue last heard. */
  reported: buildStatusSchema,
  /** Until then, a replica is calling the tracker. */
  heldUntil: z.string().optional(),
  failure: z
    .object({
      message: z.string(),
      at: z.string(),
      count: z.number(),
      /** Null if repeating the call cannot help. */
      retryAt: z.string().nullable(),
      trackerRevision: z.number(),
    })
    .optional(),
});
export type StoredTrackerItem = z.infer<typeof storedTrackerItemSchema>;
