import { PERSONAL_EVENTS } from '@crowsnest/contracts';
import * as z from 'zod';

export const recipientSchema = z.object({
  id: z.string(),
  login: z.string(),
  email: z.string(),
  mailOn: z.array(z.enum(PERSONAL_EVENTS)),
  github: z.object({ id: z.number(), email: z.string().optional() }).optional(),
});
/** The notifier's copy of a user who has chosen to get mail. */
export type Recipient = z.infer<typeof recipientSchema>;

const personalNoticeSchema = z.object({
  event: z.enum(PERSONAL_EVENTS),
  headline: z.string(),
  lines: z.array(z.string()),
  /** The path of its page in the web app. */
  path: z.string(),
  /** The failure that it is about, which a cause may explain. */
  failure: z.object({ id: z.string(), source: z.string(), runId: z.string().optional() }).optional(),
});
export type PersonalNotice = z.infer<typeof personalNoticeSchema>;

export const queuedMailSchema = personalNoticeSchema.extend({
  id: z.string(),
  userId: z.string(),
  queuedAt: z.string(),
  failures: z.number(),
  nextAttemptAt: z.string().optional(),
});
export type QueuedMail = z.infer<typeof queuedMailSchema>;
