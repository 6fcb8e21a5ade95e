import { Membership, type Organization, type User } from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import { findUser } from './accounts';

export interface OrganizationMembership {
  readonly organization: Organization;
  readonly membership: Membership;
}

/**
 * The installation's admins count as owners, so that every organization has someone who can manage it. Nobody manages
 * a placeholder.
 */
export async function canManage(
  reader: Reader,
  { org_name, is_placeholder }: Organization,
  { username, site_admin }: User,
): Promise<boolean> {
  if (is_placeholder) return false;
  return site_admin || (await reader.get(Membership, { org_name, username }))?.role === 'admin';
}

export async function findMembership(
  reader: Reader,
  { org_name }: Organization,
  input: string,
): Promise<Membership | undefined> {
  const user = await findUser(reader, input);
  return user && reader.get(Membership, { org_name, username: user.username });
}
