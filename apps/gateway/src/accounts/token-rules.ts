import {
  isSameName,
  ApiError,
  validationError,
  hasRole,
  type Caller,
  type NewToken,
  type Role,
  type Token,
  type User,
} from '@crowsnest/contracts';

export function mayActFor(caller: Caller, login: string): boolean {
  return caller.role === 'admin' || isSameName(caller.login, login);
}

/** A token never manages one with more rights, even of its own user. */
export function mayManage(caller: Caller, token: Token): boolean {
  return mayActFor(caller, token.login) && hasRole(caller.role, token.role);
}

export function lesserRole(a: Role, b: Role): Role {
  return hasRole(a, b) ? b : a;
}

export function roleOfNewToken(request: NewToken, owner: User, caller: Caller): Role | ApiError {
  const highest = lesserRole(owner.role, caller.role);
  const role = request.role ?? highest;
  if (!hasRole(highest, role)) {
    return validationError([{ field: 'role', message: `cannot be higher than ${highest}` }], 'forbidden');
  }
  // Any other role could make itself a token with no patterns.
  if (request.repos && role !== 'producer') {
    return validationError([{ field: 'repos', message: 'limits only a token with the role producer' }]);
  }
  return role;
}
