import { z } from 'zod';
import { pageQuerySchema } from '../common/paging';
import { roleSchema } from '../common/roles';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repoPatternSchema } from '../text/repo-name';

export const loginSchema = z
  .string()
  .trim()
  .regex(/^[a-zA-Z\d](?:-?[a-zA-Z\d])*$/, 'must be letters, digits and single inner hyphens')
  .max(39);

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export const githubProfileSchema = z.object({
  id: z.int(),
  login: z.string(),
  email: z.string().optional(),
  avatarUrl: z.string().optional(),
});
export type GithubProfile = z.infer<typeof githubProfileSchema>;

export const userSchema = z
  .object({
    id: z.uuid(),
    login: z.string(),
    role: roleSchema,
    createdAt: timestampSchema,
    github: githubProfileSchema.optional().describe('Present if the user has signed in with GitHub'),
    deletedAt: timestampSchema.optional().describe('The account can be recovered for 30 days after this time'),
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof userSchema>;

export const organizationSchema = z.object({
  id: z.uuid(),
  login: z.string(),
  profileName: z.string().nullable(),
  createdAt: timestampSchema,
});
export type Organization = z.infer<typeof organizationSchema>;

export const newUserSchema = z.strictObject({ login: loginSchema, role: roleSchema.default('member') });
export type NewUser = z.infer<typeof newUserSchema>;

/** The user who makes a request, with the role and limits of the token in use. */
export const callerSchema = z.object({
  id: z.uuid(),
  login: z.string(),
  role: roleSchema,
  repos: z.array(z.string()).optional(),
});
export type Caller = z.infer<typeof callerSchema>;

export const meSchema = callerSchema.omit({ id: true });
export type Me = z.infer<typeof meSchema>;

export const tokenSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    login: z.string(),
    role: roleSchema,
    repos: z.array(z.string()).nullable(),
    createdAt: timestampSchema,
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof tokenSchema>;

export const issuedTokenSchema = tokenSchema.extend({
  token: z.string().describe('The secret. It is shown only once'),
});
export type IssuedToken = z.infer<typeof issuedTokenSchema>;

export const newTokenSchema = z.strictObject({
  name: z.string().trim().min(1).max(100),
  login: loginSchema.nullish().describe('Only an admin may name another login'),
  role: roleSchema.nullish().describe("Defaults to the user's role, and cannot be higher"),
  repos: z
    .array(repoPatternSchema)
    .min(1)
    .max(LIMITS.patternsPerToken)
    .nullish()
    .describe('For a producer token: the repositories that it may report, such as `acme/*`'),
});
export type NewToken = z.infer<typeof newTokenSchema>;

export const tokenQuerySchema = pageQuerySchema.extend({ login: loginSchema.optional() });
export type TokenQuery = z.infer<typeof tokenQuerySchema>;
