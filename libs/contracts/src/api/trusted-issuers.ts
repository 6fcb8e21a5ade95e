import * as z from 'zod';
import { validationError } from '../common/api-error';
import { keywordSchema, lineSchema, parsedString, repoScopeSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { isPattern } from '../text/patterns';
import { SOURCES } from './runs';

export const ISSUER_KINDS = [SOURCES.githubActions, SOURCES.gitlabCi] as const;
export type IssuerKind = (typeof ISSUER_KINDS)[number];

/** The issuer of each kind's public service. Anyone can get a token from these. */
export const PUBLIC_ISSUERS: Readonly<Record<IssuerKind, string>> = {
  [SOURCES.githubActions]: 'https://token.actions.githubusercontent.com',
  [SOURCES.gitlabCi]: 'https://gitlab.com',
};

export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1])$/.test(hostname);
}

/** Also accepts a bare host name, and the URL of the discovery document. */
export function parseIssuerUrl(input: string): string | undefined {
  const address = /^[\w-]+(\.[\w-]+)+(\/|$)/.test(input) ? `https://${input}` : input;
  if (address.length > LIMITS.nameCharacters || !URL.canParse(address)) return undefined;
  const { protocol, hostname, username, password, search, hash, origin, pathname } = new URL(address);
  const isSecure = protocol === 'https:' || (protocol === 'http:' && isLoopbackHost(hostname));
  if (!isSecure || username || password || search || hash) return undefined;
  return origin + pathname.replace(/\/+$/, '').replace(/\/\.well-known\/openid-configuration$/, '');
}

export const trustedIssuerSchema = z
  .object({
    id: z.uuid(),
    issuer: z.string(),
    kind: z.enum(ISSUER_KINDS),
    repos: z.array(z.string()),
    defaultBranch: z.string().nullable().describe('If null, `main` and `master` count'),
    protectedOnly: z.boolean(),
    createdAt: timestampSchema,
    audience: z
      .string()
      .nullable()
      .describe("What a token's `aud` must be. If null, tokens are refused until `CROWSNEST_PUBLIC_URL` is set"),
  })
  .meta({ id: 'TrustedIssuer' });
export type TrustedIssuer = z.infer<typeof trustedIssuerSchema>;

const branchSchema = lineSchema(LIMITS.nameCharacters)
  .overwrite((branch) => branch.replace(/^refs\/heads\//, ''))
  .regex(/^[^\s*]+$/, 'must be the name of one branch. Put patterns in CROWSNEST_BRANCHES');

export const trustedIssuerPatchSchema = z.strictObject({
  repos: z
    .array(repoScopeSchema)
    .min(1)
    .max(LIMITS.patternsPerToken)
    .describe('The repositories whose jobs may report, such as `acme/*`')
    .optional(),
  defaultBranch: branchSchema.nullish().describe('Their default branch. Without it, `main` and `master` count'),
  protectedOnly: z.boolean().optional().describe('If true, a job counts only if its branch is protected'),
});
export type TrustedIssuerPatch = z.infer<typeof trustedIssuerPatchSchema>;

export const newTrustedIssuerSchema = trustedIssuerPatchSchema.extend({
  issuer: parsedString(parseIssuerUrl, 'must be an https URL without a query, or an http one on loopback').describe(
    "The tokens' `iss`. Keys come from its discovery document",
  ),
  kind: keywordSchema(ISSUER_KINDS),
  repos: trustedIssuerPatchSchema.shape.repos.unwrap(),
});
export type NewTrustedIssuer = z.infer<typeof newTrustedIssuerSchema>;

/** What a job's token proves about its run. These fields replace the ones that the job sends. */
export interface VerifiedRun {
  readonly source: IssuerKind;
  readonly repo: string;
  readonly repoId?: string;
  readonly repoHost?: string;
  readonly workflowId?: string;
  readonly workflowName?: string;
  readonly runId: string;
  readonly runAttempt: number;
  readonly runNumber?: number;
  readonly runUrl?: string;
  readonly branch: string;
  readonly commit: string;
}

/** A CI job that has sent its own OIDC token. */
export interface VerifiedJob {
  readonly run: VerifiedRun;
  /** The CI system's id for the job. A retry has a new one. */
  readonly jobId?: string;
  /** The pattern by which its repository is trusted. A rename is followed only within it. */
  readonly repoPattern: string;
  /** Why nothing that the job sends counts, such as that it runs for a pull request. */
  readonly ignored?: string;
}

/** Anyone can create the owner `acme-2` on a public service, so a pattern such as `acme*` would let strangers report. */
export function assertOwnersAreNamed({ issuer, repos }: Pick<TrustedIssuer, 'issuer' | 'repos'>): void {
  if (!Object.values(PUBLIC_ISSUERS).includes(issuer)) return;
  const open = repos.find((pattern) => isPattern(pattern.split('/')[0] ?? ''));
  if (open === undefined) return;
  const message = `must name the owner in full, as in acme/*, because anyone can create a repository that fits ${open}`;
  throw validationError([{ field: 'repos', message }]);
}
