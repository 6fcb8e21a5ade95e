import * as z from 'zod';

export const ROLES = ['producer', 'viewer', 'member', 'admin'] as const;
export const roleSchema = z.enum(ROLES);
export type Role = z.infer<typeof roleSchema>;

/** A producer reports and does not read, and a viewer reads and does not report, so neither includes the other. */
const INCLUDED_ROLES: Readonly<Record<Role, readonly Role[]>> = {
  producer: ['producer'],
  viewer: ['viewer'],
  member: ['producer', 'viewer', 'member'],
  admin: ROLES,
};

export function hasRole(held: Role, needed: Role): boolean {
  return INCLUDED_ROLES[held].includes(needed);
}

/** Returns the role with the rights that both have, or nothing if they share none. */
export function getCommonRole(a: Role, b: Role): Role | undefined {
  return hasRole(a, b) ? b : hasRole(b, a) ? a : undefined;
}
