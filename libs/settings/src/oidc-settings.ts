import { parseIssuerUrl, teamSchema, type Role } from '@crowsnest/contracts';
import * as z from 'zod';
import type { Environment } from './env-file';
import { caseInsensitiveEnum, findMissingDependencies, list, token, wholeNumber } from './fields';

export const GOOGLE_ISSUER = 'https://accounts.google.com';
const SHARED_ENTRA_ISSUER = /^https:\/\/login\.microsoftonline\.com\/(common|organizations|consumers)\b/i;

/** Pairs of a group and what it gives. */
type GroupMapping<Value> = readonly (readonly [group: string, value: Value])[];

const personRole = caseInsensitiveEnum(['viewer', 'member', 'admin']);

/** Reads `group=value, …`. A group may hold `=` itself. */
function groupMapping<Value>(value: z.ZodType<Value>, example: string): z.ZodType<GroupMapping<Value>> {
  return list
    .transform((pairs, context) =>
      pairs.map((pair) => {
        const [, group = '', text = ''] = /^(.*\S)\s*=\s*(.*)$/.exec(pair) ?? [];
        const parsed = value.safeParse(text);
        if (!parsed.success)
          context.addIssue({ code: 'custom', message: `must be pairs such as ${example}, with commas` });
        return [group, parsed.data as Value] as const;
      }),
    )
    .default([]);
}

export const oidcFields = z.object({
  CROWSNEST_OIDC_ISSUER: z
    .string()
    .transform((url) => url.replace(/\/\.well-known\/openid-configuration\/?$/, ''))
    .refine(
      (url) => URL.canParse(url) && parseIssuerUrl(url) !== undefined,
      'must be an https URL, or an http one on loopback',
    )
    .refine(
      (url) => !SHARED_ENTRA_ISSUER.test(url),
      'must name your own tenant, or every Microsoft account could come in',
    )
    .optional(),
  CROWSNEST_OIDC_CLIENT_ID: token.optional(),
  CROWSNEST_OIDC_CLIENT_SECRET: z.string().optional(),
  CROWSNEST_OIDC_NAME: z.string().max(50).default('single sign-on'),
  CROWSNEST_OIDC_SCOPES: z.string().default('profile email'),
  CROWSNEST_OIDC_GROUPS_CLAIM: z.string().default('groups'),
  CROWSNEST_OIDC_ALLOW_GROUPS: list.default([]),
  CROWSNEST_OIDC_ALLOW_DOMAINS: list
    .transform((domains) => domains.map((domain) => domain.replace(/^\*?@/, '')))
    .default([]),
  CROWSNEST_OIDC_ROLES: groupMapping(personRole, 'platform=admin or staff=viewer'),
  CROWSNEST_OIDC_DEFAULT_ROLE: personRole.optional(),
  CROWSNEST_OIDC_TEAMS: groupMapping(teamSchema, 'pay-devs=payments'),
  CROWSNEST_OIDC_MAINTAINERS: groupMapping(teamSchema, 'pay-leads=payments'),
  CROWSNEST_OIDC_SESSION_HOURS: wholeNumber(1, 720).default(12),
});

/** Who may come in through single sign-on, and with which rights. */
export interface OidcAccess {
  readonly groupsClaim: string;
  readonly allowedGroups: readonly string[];
  readonly allowedDomains: readonly string[];
  readonly roles: GroupMapping<Role>;
  readonly defaultRole: Role;
  readonly teams: GroupMapping<string>;
  readonly maintainers: GroupMapping<string>;
}

export interface OidcSettings extends OidcAccess {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly name: string;
  readonly scope: string;
  readonly sessionHours: number;
}

export function findOidcErrors(given: Environment): string[] {
  const isOpenToAll = given.CROWSNEST_OIDC_ISSUER?.startsWith(GOOGLE_ISSUER) && !given.CROWSNEST_OIDC_ALLOW_DOMAINS;
  const dependencies = [
    ['CROWSNEST_OIDC_ISSUER', 'CROWSNEST_OIDC_CLIENT_ID'],
    ['CROWSNEST_OIDC_ISSUER', 'CROWSNEST_OIDC_CLIENT_SECRET'],
    ['CROWSNEST_OIDC_CLIENT_ID', 'CROWSNEST_OIDC_ISSUER'],
  ] as const;
  return [
    ...findMissingDependencies(dependencies, given),
    ...(isOpenToAll
      ? ['CROWSNEST_OIDC_ALLOW_DOMAINS is required with Google, or every Google account could come in']
      : []),
  ];
}

export function oidcSettings(fields: z.infer<typeof oidcFields>): OidcSettings | undefined {
  const {
    CROWSNEST_OIDC_ISSUER: issuer,
    CROWSNEST_OIDC_CLIENT_ID: clientId,
    CROWSNEST_OIDC_CLIENT_SECRET: clientSecret,
    CROWSNEST_OIDC_ROLES: roles,
  } = fields;
  if (!issuer || !clientId || !clientSecret) return undefined;
  return {
    issuer,
    clientId,
    clientSecret,
    name: fields.CROWSNEST_OIDC_NAME,
    scope: [...new Set(['openid', ...fields.CROWSNEST_OIDC_SCOPES.split(/[\s,]+/)])].join(' '),
    sessionHours: fields.CROWSNEST_OIDC_SESSION_HOURS,
    groupsClaim: fields.CROWSNEST_OIDC_GROUPS_CLAIM,
    allowedGroups: fields.CROWSNEST_OIDC_ALLOW_GROUPS,
    allowedDomains: fields.CROWSNEST_OIDC_ALLOW_DOMAINS,
    roles,
    // Otherwise a group that is mapped to `viewer` would have fewer rights than no group.
    defaultRole: fields.CROWSNEST_OIDC_DEFAULT_ROLE ?? (roles.length > 0 ? 'viewer' : 'member'),
    teams: fields.CROWSNEST_OIDC_TEAMS,
    maintainers: fields.CROWSNEST_OIDC_MAINTAINERS,
  };
}
