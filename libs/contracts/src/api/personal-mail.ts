import * as z from 'zod';
import { keywordSchema } from '../common/fields';

export const PERSONAL_EVENTS = ['assigned', 'mentioned', 'firstRedCommit'] as const;
export type PersonalEvent = (typeof PERSONAL_EVENTS)[number];

export const notificationSettingsPatchSchema = z.strictObject({
  mailOn: z.array(keywordSchema(PERSONAL_EVENTS)).max(20).describe('An empty list turns personal mail off'),
});
export type NotificationSettingsPatch = z.infer<typeof notificationSettingsPatchSchema>;

export const notificationSettingsSchema = z
  .object({
    mailOn: z.array(z.enum(PERSONAL_EVENTS)),
    email: z.string().nullable(),
    problem: z.string().nullable().describe('Why no mail can be sent to this user'),
  })
  .meta({ id: 'NotificationSettings' });
export type NotificationSettings = z.infer<typeof notificationSettingsSchema>;

export const mailStatusSchema = z.object({
  isConfigured: z.boolean().describe('Whether the notifier has a `CROWSNEST_SMTP_URL`'),
});
export type MailStatus = z.infer<typeof mailStatusSchema>;
