import { ISSUER_KINDS, PERSONAL_EVENTS, ROLES, TEAM_ROLES } from '@crowsnest/contracts';
import { Entity } from 'dynamodb-toolbox/entity';
import { boolean, item, list, map, number, string } from 'dynamodb-toolbox/schema';
import { hash } from 'node:crypto';
import * as z from 'zod';
import { sharedTable, type DynamoConnection, type ItemKey } from './tables';

export const accountKeys = {
  /** One partition, so that claiming and listing names are both strongly consistent. It is rarely written. */
  names: 'NAMES',
  user: ({ login }: { login: string }): ItemKey => ({ PK: accountKeys.names, SK: login.toLowerCase() }),
  token: ({ id }: { id: string }): ItemKey => ({ PK: `TOKEN#${id}`, SK: 'TOKEN' }),
  session: (kind: 'session' | 'link', id: string): ItemKey => ({ PK: `SESSION#${id}`, SK: kind.toUpperCase() }),
  githubLink: ({ githubId }: { githubId: number }): ItemKey => ({ PK: `GITHUB#${githubId}`, SK: 'GITHUB' }),
  oidcLink: ({ issuer, subject }: { issuer: string; subject: string }): ItemKey => ({
    PK: `OIDC#${hash('sha256', JSON.stringify([issuer, subject]))}`,
    SK: 'OIDC',
  }),
  usedState: (state: string): ItemKey => ({ PK: `STATE#${hash('sha256', state)}`, SK: 'STATE' }),
  teams: 'TEAMS',
  team: (name: string): ItemKey => ({ PK: accountKeys.teams, SK: name.toLowerCase() }),
  /** One partition for each month, such as `2027-01`. */
  auditMonth: (time: string): string => `AUDIT#${time.slice(0, 7)}`,
  auditEntry: ({ time, id }: { time: string; id: string }): ItemKey => ({
    PK: accountKeys.auditMonth(time),
    SK: `${time}#${id}`,
  }),
  trustedIssuers: 'ISSUERS',
  trustedIssuer: (id: string): ItemKey => ({ PK: accountKeys.trustedIssuers, SK: id }),
  tokenUse: (id: string): ItemKey => ({ PK: `TOKEN#${id}`, SK: 'USE' }),
  tokenListings: 'TOKENS',
  tokenListingPrefix: (login: string): string => `${login.toLowerCase()}#`,
  tokenListing: ({ login, id }: { login: string; id: string }): ItemKey => ({
    PK: accountKeys.tokenListings,
    SK: accountKeys.tokenListingPrefix(login) + id,
  }),
};

/** Whose rights a session has. A session that was started with a token has that token's rights, and ends with it. */
const principalSchema = z.union([
  z.object({ login: z.string() }),
  z.object({ tokenId: z.string() }),
  z.object({ adminTokenHash: z.string() }),
]);
export type Principal = z.infer<typeof principalSchema>;

export const sessionSchema = z.object({ grant: principalSchema, secretHash: z.string() });
export type Session = z.infer<typeof sessionSchema>;

export const storedTeamSchema = z.object({ name: z.string() });
export type StoredTeam = z.infer<typeof storedTeamSchema>;

export const storedIssuerSchema = z.object({
  id: z.string(),
  issuer: z.string(),
  kind: z.enum(ISSUER_KINDS),
  repos: z.array(z.string()),
  defaultBranch: z.string().nullable(),
  protectedOnly: z.boolean(),
  createdAt: z.string(),
});
export type StoredIssuer = z.infer<typeof storedIssuerSchema>;

const oidcIdentity = map({ issuer: string(), subject: string() });

const tokenAttributes = {
  id: string().key(),
  name: string(),
  role: string().enum(...ROLES),
  followsRole: boolean().optional(),
  repos: list(string()).optional(),
  createdAt: string(),
  /** Not `expiresAt`, which would make the table delete it. An expired token stays listed until it is revoked. */
  endsAt: string().optional(),
};

/** The gateway's table. */
export class AccountEntities {
  readonly spec = sharedTable('accounts', this.connection);
  readonly table = this.spec.table;

  readonly user = new Entity({
    name: 'User',
    table: this.table,
    timestamps: false,
    schema: item({
      login: string().key(),
      id: string(),
      role: string().enum(...ROLES),
      createdAt: string(),
      github: map({
        id: number(),
        login: string(),
        email: string().optional(),
        avatarUrl: string().optional(),
      }).optional(),
      email: string().optional(),
      mailOn: list(string().enum(...PERSONAL_EVENTS)).optional(),
      teams: list(map({ name: string(), role: string().enum(...TEAM_ROLES) })).optional(),
      oidc: oidcIdentity.optional(),
      suspendedAt: string().optional(),
      deletedAt: string().optional(),
      deletedBy: string().optional(),
      /** The number of the user's latest event. */
      version: number(),
    }),
    computeKey: accountKeys.user,
  });

  /** Reserves the organization's name. The content service stores the rest. */
  readonly organization = new Entity({
    name: 'Organization',
    table: this.table,
    timestamps: false,
    schema: item({ login: string().key(), id: string(), createdAt: string(), version: number() }),
    computeKey: accountKeys.user,
  });

  /**
   * Reserves the name of a placeholder that owns mirrors, for as long as any of these mirrors needs it.
   * `version` is always 1: a new user or organization is written only where there is no item with a version.
   */
  readonly mirrorOwner = new Entity({
    name: 'MirrorOwner',
    table: this.table,
    timestamps: false,
    schema: item({ login: string().key(), mirrorIds: list(string()), revision: string(), version: number() }),
    computeKey: accountKeys.user,
  });

  /** Keeps a purged user's name reserved. If an admin deleted them, it names the links that are kept to keep them out. */
  readonly formerName = new Entity({
    name: 'FormerName',
    table: this.table,
    timestamps: false,
    schema: item({
      login: string().key(),
      githubId: number().optional(),
      oidc: oidcIdentity.optional(),
      version: number(),
    }),
    computeKey: accountKeys.user,
  });

  readonly githubLink = new Entity({
    name: 'GithubLink',
    table: this.table,
    timestamps: false,
    schema: item({ githubId: number().key(), login: string(), version: number() }),
    computeKey: accountKeys.githubLink,
  });

  readonly oidcLink = new Entity({
    name: 'OidcLink',
    table: this.table,
    timestamps: false,
    schema: item({ issuer: string().key(), subject: string().key(), login: string(), version: number() }),
    computeKey: accountKeys.oidcLink,
  });

  readonly token = new Entity({
    name: 'Token',
    table: this.table,
    timestamps: false,
    schema: item({ ...tokenAttributes, login: string(), secretHash: string() }),
    computeKey: accountKeys.token,
  });

  /** A copy rather than an index entry, so that a new token appears in the very next list. */
  readonly tokenListing = new Entity({
    name: 'TokenListing',
    table: this.table,
    timestamps: false,
    schema: item({ ...tokenAttributes, login: string().key() }),
    computeKey: accountKeys.tokenListing,
  });

  constructor(private readonly connection: DynamoConnection) {}
}
