import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { meSchema } from './accounts';

export const visitSchema = z.object({
  me: meSchema.nullable().describe("Of the session cookie's user"),
  hasGithubSignIn: z.boolean(),
  isDemo: z.boolean().describe('Whether the data is made up'),
  publicUrl: z.string(),
  version: z.string(),
});
export type Visit = z.infer<typeof visitSchema>;

export const signInSchema = z.strictObject({
  token: z.string().trim().max(1_000).optional(),
  code: z.string().trim().max(1_000).optional().describe('From a sign-in link'),
});
export type SignIn = z.infer<typeof signInSchema>;

export const signInLinkSchema = z.object({ url: z.string(), expiresAt: timestampSchema });
export type SignInLink = z.infer<typeof signInLinkSchema>;

export const memberSchema = z.object({ login: z.string() });
export type Member = z.infer<typeof memberSchema>;
