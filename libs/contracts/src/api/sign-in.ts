import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';
import { meSchema } from './accounts';

export const sessionInfoSchema = z.object({
  me: meSchema.nullable().describe('The signed-in user, or null'),
  hasGithubSignIn: z.boolean(),
  singleSignOnName: z.string().optional().describe("The provider's name, if single sign-on is set up"),
  maxTokenDays: z.int().optional().describe('The longest that a token may last'),
  signInError: z.string().optional().describe("Why this browser's last sign-in at a provider failed. It is given once"),
  isDemo: z.boolean().describe('Whether the server runs on demo data'),
  publicUrl: z.string(),
  version: z.string(),
});
export type SessionInfo = z.infer<typeof sessionInfoSchema>;

export const signInSchema = z.strictObject({
  token: z.string().trim().max(1_000).optional(),
  code: z.string().trim().max(1_000).optional().describe('The code from a sign-in link'),
});
export type SignIn = z.infer<typeof signInSchema>;

export const signInStartQuerySchema = z.object({
  next: z.string().optional().catch(undefined).describe('The path of the page to open afterwards'),
});
export type SignInStartQuery = z.infer<typeof signInStartQuerySchema>;

export const signInLinkSchema = z.object({ url: z.string(), expiresAt: timestampSchema });
export type SignInLink = z.infer<typeof signInLinkSchema>;

export const memberSchema = z.object({ login: z.string() });
export type Member = z.infer<typeof memberSchema>;
