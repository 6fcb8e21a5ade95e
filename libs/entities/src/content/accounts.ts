import { MEMBERSHIP_ROLES } from '@crowsnest/contracts';
import { boolean, item, number, string } from 'dynamodb-toolbox/schema';
import type { ItemKey } from '../tables';
import { alone, keyIn, kind, mirrored, type ItemOf, type KeyRange, type Placement } from './kind';

export function accountPartition(login: string): string {
  return `ACCOUNT#${login.toLowerCase()}`;
}

export const accountRanges = {
  members: (organization: string): KeyRange => ({ partition: accountPartition(organization), prefix: 'MEMBER#' }),
  membershipsOf: (user: string): KeyRange => ({
    index: 'GSI1',
    partition: `MEMBERSHIPS#${user.toLowerCase()}`,
    prefix: 'ORG#',
  }),
};

export const timestamps = { created_at: string(), updated_at: string() };

/** Of an account or a repository, whose item is written with every change to what it holds. */
export const subjectAttributes = {
  id: number(),
  /** As it was read; 0 for a new one. */
  version: number(),
  /** The number of its latest event. */
  events: number(),
  ...timestamps,
};

const accountAttributes = {
  /** The gateway's. */
  account_id: string(),
  name: string().optional(),
  email: string().optional(),
  blog: string().optional(),
  company: string().optional(),
  location: string().optional(),
  twitter_username: string().optional(),
  payment_plan_id: string().optional(),
  public_repos: number(),
  private_repos: number(),
  ...subjectAttributes,
};

/** Users and organizations share it, and so one namespace. */
export function accountKey(login: string): ItemKey {
  return alone(accountPartition(login));
}

function accountPlacements(login: string): Placement[] {
  return [mirrored('GSI1', accountKey(login)), mirrored('GSI3', accountKey(login))];
}

export const User = kind(
  'User',
  item({
    username: string().key(),
    bio: string().optional(),
    hireable: boolean().optional(),
    site_admin: boolean(),
    /** Of a purged user, whose name stays in what they wrote. */
    is_ghost: boolean().optional(),
    ...accountAttributes,
  }),
  ({ username }: { username: string }) => accountKey(username),
  ({ username }) => accountPlacements(username),
);
export type User = ItemOf<typeof User>;

export const Organization = kind(
  'Organization',
  item({
    org_name: string().key(),
    description: string().optional(),
    billing_email: string().optional(),
    owner_count: number(),
    ...accountAttributes,
  }),
  ({ org_name }: { org_name: string }) => accountKey(org_name),
  ({ org_name }) => accountPlacements(org_name),
);
export type Organization = ItemOf<typeof Organization>;

export const Membership = kind(
  'Membership',
  item({ org_name: string().key(), username: string().key(), role: string().enum(...MEMBERSHIP_ROLES), id: string() }),
  (key: { org_name: string; username: string }) =>
    keyIn(accountRanges.members(key.org_name), key.username.toLowerCase()),
  ({ org_name, username }) => [[accountRanges.membershipsOf(username), org_name.toLowerCase()]],
);
export type Membership = ItemOf<typeof Membership>;
