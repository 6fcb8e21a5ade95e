/** The user as whom `CROWSNEST_ADMIN_TOKEN` acts. */
export const ADMIN_LOGIN = 'admin';
const RESERVED_LOGINS = new Set([ADMIN_LOGIN, 'ghost', 'crowsnest']);

export function isReserved(login: string): boolean {
  return RESERVED_LOGINS.has(login.toLowerCase());
}
