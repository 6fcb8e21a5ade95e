import type { Permission } from '@crowsnest/contracts';
import { toPermissionFlags } from '../model/permissions';
import { presentLogin } from './account.presenter';
import type { Json, View } from './view';

/** The three levels that GitHub had before it had five. */
const LEGACY_PERMISSIONS = {
  read: 'read',
  triage: 'read',
  write: 'write',
  maintain: 'write',
  admin: 'admin',
  none: 'none',
};

export async function presentCollaborator(view: View, username: string, permission?: Permission): Promise<Json> {
  const user = await presentLogin(view, username);
  return { ...user, permissions: toPermissionFlags(permission), role_name: permission ?? '' };
}

export async function presentPermissionLevel(view: View, username: string, permission?: Permission): Promise<Json> {
  return {
    permission: LEGACY_PERMISSIONS[permission ?? 'none'],
    role_name: permission ?? '',
    user: await presentCollaborator(view, username, permission),
  };
}
