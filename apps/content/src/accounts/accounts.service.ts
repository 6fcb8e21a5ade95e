import { randomUUID } from 'node:crypto';
import {
  orNotFound,
  invalidField,
  isSameName,
  ApiError,
  type MemberQuery,
  type MembershipRole,
  type OrganizationPatch,
  type UserPatch,
} from '@crowsnest/contracts';
import { accountRanges, Membership, Organization, type User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { Listing } from '../lists/read-page';
import { fromRange } from '../lists/sources';
import { patched, type Patch } from '../store/patch';
import type { Reader } from '../store/reader';
import type { Work } from '../store/work';
import { WriteQueues } from '../store/write-queues';
import { accountQueue, findOrganization, findUser, getAccount, saveAndAnnounce, type Account } from './account';

/** The installation's admins count as owners, so that no organization is left with nobody to look after it. */
export async function mayManage(
  reader: Reader,
  { org_name }: Organization,
  { username, site_admin }: User,
): Promise<boolean> {
  return site_admin || (await reader.get(Membership, { org_name, username }))?.role === 'admin';
}

@Injectable()
export class AccountsService {
  constructor(private readonly queues: WriteQueues) {}

  updateUser({ username }: User, patch: UserPatch): Promise<User> {
    return this.queues.run(accountQueue(username), async (work) =>
      saveProfile(work, (await getAccount(work, username)) as User, patch, username),
    );
  }

  updateOrganization(login: string, patch: OrganizationPatch, viewer: User): Promise<Organization> {
    return this.manage(login, viewer, false, (work, organization) =>
      Promise.resolve(saveProfile(work, organization, patch, viewer.username)),
    );
  }

  setMembership(login: string, username: string, role: MembershipRole, viewer: User): Promise<Membership> {
    return this.manage(login, viewer, false, async (work, organization) => {
      const user = orNotFound(await findUser(work, username));
      const key = { org_name: organization.org_name, username: user.username };
      const before = await work.get(Membership, key);
      if (before?.role === role) return before;
      const membership = { ...key, role, id: before?.id ?? randomUUID() };
      work.put(Membership, membership);
      const facts = { actor: viewer.username, member: { login: user.username, role } };
      saveAndAnnounce(work, recountOwners(organization, before?.role, role), 'membership.set', facts);
      return membership;
    });
  }

  /** Anyone may leave. */
  removeMembership(login: string, username: string, viewer: User): Promise<void> {
    return this.manage(login, viewer, isSameName(username, viewer.username), async (work, organization) => {
      const membership = orNotFound(await findMembership(work, organization, username));
      work.remove(Membership, membership);
      const facts = { actor: viewer.username, member: { login: membership.username, role: membership.role } };
      saveAndAnnounce(work, recountOwners(organization, membership.role, undefined), 'membership.deleted', facts);
    });
  }

  private manage<T>(
    login: string,
    viewer: User,
    isOwnBusiness: boolean,
    step: (work: Work, organization: Organization) => Promise<T>,
  ): Promise<T> {
    return this.queues.run(accountQueue(login), async (work) => {
      const organization = orNotFound(await findOrganization(work, login));
      if (isOwnBusiness || (await mayManage(work, organization, viewer))) return step(work, organization);
      throw new ApiError('forbidden', 'Must be an owner of the organization.');
    });
  }
}

export async function findMembership(
  reader: Reader,
  { org_name }: Organization,
  typed: string,
): Promise<Membership | undefined> {
  const user = await findUser(reader, typed);
  return user && reader.get(Membership, { org_name, username: user.username });
}

export function membersOf({ org_name }: Organization, { role }: MemberQuery): Listing<Membership> {
  const source = fromRange(accountRanges.members(org_name), async (member: Membership, reader) =>
    (role === 'all' || member.role === role) && (await findUser(reader, member.username)) ? member : undefined,
  );
  return { sources: [source], isDescending: false };
}

export function organizationsOf(login: string): Listing<Organization> {
  const source = fromRange(accountRanges.membershipsOf(login), (member: Membership, reader) =>
    reader.get(Organization, member),
  );
  return { sources: [source], isDescending: false };
}

function saveProfile<A extends Account>(work: Work, before: A, patch: Patch<A>, actor: string): A {
  const after = patched(before, patch);
  return after === before
    ? before
    : saveAndAnnounce(work, { ...after, updated_at: work.now }, 'account.edited', { actor });
}

function recountOwners(
  organization: Organization,
  before: MembershipRole | undefined,
  after: MembershipRole | undefined,
): Organization {
  const owner_count = organization.owner_count + Number(after === 'admin') - Number(before === 'admin');
  if (owner_count === 0) throw invalidField('Membership', 'role', 'must stay admin for the last owner', 'custom');
  return { ...organization, owner_count };
}
