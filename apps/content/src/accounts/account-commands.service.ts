import {
  ApiError,
  invalidField,
  isSameName,
  orNotFound,
  type Organization as ClaimedOrganization,
  type MembershipRole,
  type OrganizationPatch,
  type UserPatch,
} from '@crowsnest/contracts';
import { Membership, Organization, type User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { AccountDirectory, type KnownUser } from '../core/account-directory';
import {
  assertNotPlaceholder,
  findOrganization,
  findUser,
  getAccount,
  getAccountQueueName,
  saveAndEmit,
  type Account,
} from '../model/accounts';
import { canManage, findMembership, type OrganizationMembership } from '../model/memberships';
import { applyPatch, type Patch } from '../store/patch';
import type { UnitOfWork } from '../store/unit-of-work';
import { WriteQueues } from '../store/write-queues';

@Injectable()
export class AccountCommandsService {
  constructor(
    private readonly queues: WriteQueues,
    private readonly directory: AccountDirectory,
  ) {}

  /** The gateway must have reserved the organization's name. */
  createOrganization(claimed: ClaimedOrganization, owner: KnownUser, viewer: User): Promise<Organization> {
    return this.directory.ensureOrganization(claimed, owner, viewer.username);
  }

  updateUser({ username }: User, patch: UserPatch): Promise<User> {
    return this.queues.run(getAccountQueueName(username), async (unit) =>
      saveProfile(unit, (await getAccount(unit, username)) as User, patch, username),
    );
  }

  updateOrganization(login: string, patch: OrganizationPatch, viewer: User): Promise<Organization> {
    return this.manage(login, viewer, false, (unit, organization) =>
      Promise.resolve(saveProfile(unit, organization, patch, viewer.username)),
    );
  }

  setMembership(login: string, username: string, role: MembershipRole, viewer: User): Promise<OrganizationMembership> {
    return this.manage(login, viewer, false, async (unit, organization) => {
      const user = orNotFound(await findUser(unit, username));
      const key = { org_name: organization.org_name, username: user.username };
      const before = await unit.get(Membership, key);
      if (before?.role === role) return { organization, membership: before };
      const membership = { ...key, role, id: before?.id ?? randomUUID() };
      unit.put(Membership, membership);
      const details = { actor: viewer.username, member: { login: user.username, role } };
      saveAndEmit(unit, recountOwners(organization, before?.role, role), 'membership.set', details);
      return { organization, membership };
    });
  }

  /** A member may remove themselves. Removing anyone else takes an owner. */
  removeMembership(login: string, username: string, viewer: User): Promise<void> {
    return this.manage(login, viewer, isSameName(username, viewer.username), async (unit, organization) => {
      const membership = orNotFound(await findMembership(unit, organization, username));
      unit.remove(Membership, membership);
      const details = { actor: viewer.username, member: { login: membership.username, role: membership.role } };
      saveAndEmit(unit, recountOwners(organization, membership.role, undefined), 'membership.deleted', details);
    });
  }

  private manage<T>(
    login: string,
    viewer: User,
    isAboutSelf: boolean,
    step: (unit: UnitOfWork, organization: Organization) => Promise<T>,
  ): Promise<T> {
    return this.queues.run(getAccountQueueName(login), async (unit) => {
      const organization = orNotFound(await findOrganization(unit, login));
      assertNotPlaceholder(organization);
      if (isAboutSelf || (await canManage(unit, organization, viewer))) return step(unit, organization);
      throw new ApiError('forbidden', 'Must be an owner of the organization.');
    });
  }
}

function saveProfile<A extends Account>(unit: UnitOfWork, before: A, patch: Patch<A>, actor: string): A {
  const after = applyPatch(before, patch);
  return after === before ? before : saveAndEmit(unit, { ...after, updated_at: unit.now }, 'account.edited', { actor });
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
