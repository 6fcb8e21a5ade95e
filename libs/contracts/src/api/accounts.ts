import * as z from 'zod';
import { emailSchema, parsedString } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { roleSchema } from '../common/roles';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { parseDuration } from '../text/durations';
import { repoPatternSchema } from '../text/repo-name';
import { parseTimestamp } from '../text/timestamps';
import { PERSONAL_EVENTS } from './personal-mail';
import type { VerifiedJob } from './trusted-issuers';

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

export const TEAM_ROLES = ['member', 'maintainer'] as const;

export const teamMembershipSchema = z.object({
  name: z.string(),
  role: z.enum(TEAM_ROLES),
});
export type TeamMembership = z.infer<typeof teamMembershipSchema>;

export const oidcIdentitySchema = z.object({ issuer: z.string(), subject: z.string() });
export type OidcIdentity = z.infer<typeof oidcIdentitySchema>;

export const userSchema = z
  .object({
    id: z.uuid(),
    login: z.string(),
    role: roleSchema,
    createdAt: timestampSchema,
    email: z.string().optional(),
    mailOn: z.array(z.enum(PERSONAL_EVENTS)).optional().describe('When the user has chosen to get mail'),
    teams: z.array(teamMembershipSchema).optional(),
    oidc: oidcIdentitySchema.optional().describe('Present if the user came through single sign-on'),
    github: githubProfileSchema.optional().describe('Present if the user has signed in with GitHub'),
    suspendedAt: timestampSchema
      .optional()
      .describe('Single sign-on refused the user at this time, so their tokens and sessions do not work'),
    deletedAt: timestampSchema.optional().describe('The account can be recovered for 30 days after this time'),
    deletedBy: z.string().optional().describe('Signing in recovers the account only if this is its own login'),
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

export const newUserSchema = z.strictObject({
  login: loginSchema,
  role: roleSchema.default('member'),
  email: emailSchema.nullish(),
});
export type NewUser = z.infer<typeof newUserSchema>;

export const accountPatchSchema = z.strictObject({
  role: roleSchema.optional().describe("It applies to the user's tokens and sessions within 5 s"),
  email: emailSchema.nullish().describe('Null removes it'),
});
export type AccountPatch = z.infer<typeof accountPatchSchema>;

export const mePatchSchema = accountPatchSchema.pick({ email: true });

export const meSchema = z.object({
  login: z.string(),
  role: roleSchema,
  repos: z.array(z.string()).optional(),
  email: z.string().optional(),
  teams: z.array(z.string()).optional(),
  maintains: z.array(z.string()).optional().describe('The teams whose channels and policy this token may manage'),
  isLimitedToTeams: z.boolean().optional().describe("True if this token may not change other teams' tickets"),
});
export type Me = z.infer<typeof meSchema>;

/** The user who makes a request, with the role and limits of the token in use. */
export interface Caller extends Me {
  readonly id: string;
  /** The token in use, or the one that the session was started with. */
  readonly tokenId?: string;
  /** True if that token has a role of its own, and so does not follow its user's. */
  readonly isRoleFixed?: boolean;
  /** If true, a run that it reports never renames a repository, which could move that to another team. */
  readonly cannotRename?: boolean;
  /** When that token expires. */
  readonly expiresAt?: string;
  /** The client's IP address. Routes that report runs do without it. */
  readonly address?: string;
  /** Set for a CI job that sent its own OIDC token. Such a caller is not a user. */
  readonly job?: VerifiedJob;
}

export const tokenSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    login: z.string(),
    role: roleSchema,
    followsRole: z.boolean().optional().describe("True if it rises with its user's role. Every token falls with it"),
    repos: z.array(z.string()).nullable(),
    createdAt: timestampSchema,
    expiresAt: timestampSchema.nullish().describe('Null if it never expires'),
    lastUsedAt: timestampSchema.nullish().describe('It can be up to 10 minutes behind. Null if no use is known'),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof tokenSchema>;

export const issuedTokenSchema = tokenSchema.extend({
  token: z.string().describe('The secret. It is shown only once'),
});
export type IssuedToken = z.infer<typeof issuedTokenSchema>;

const expirySchema = parsedString(
  (input) => (parseDuration(input) === undefined ? parseTimestamp(input) : input),
  'must be a time such as 2027-03-01T12:00:00Z, a date, or a duration such as 90d',
);

export const newTokenSchema = z.strictObject({
  name: z.string().trim().min(1).max(100),
  login: loginSchema.nullish().describe('Only an admin may name another login'),
  role: roleSchema
    .nullish()
    .describe("It cannot be higher than the user's role. Without it, the token follows that role"),
  expiresAt: expirySchema.nullish().describe('A time, a date, or a duration from now such as `90d`'),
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
