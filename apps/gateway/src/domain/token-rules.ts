import {
  ApiError,
  hasRole,
  isSameName,
  validationError,
  type Caller,
  type NewToken,
  type Role,
  type Token,
  type User,
} from '@crowsnest/contracts';

export function canActFor(caller: Caller, login: string): boolean {
  return caller.role === 'admin' || isSameName(caller.login, login);
}

/** A token can never manage a token with more rights, even one of the same user. */
export function canManageToken(caller: Caller, token: Token): boolean {
  return canActFor(caller, token.login) && hasRole(caller.role, token.role);
}

export function lowerRole(a: Role, b: Role): Role {
  return hasRole(a, b) ? b : a;
}

export function decideTokenRole(request: NewToken, owner: User, caller: Caller): Role | ApiError {
  const highest = lowerRole(owner.role, caller.role);
  const role = request.role ?? highest;
  if (!hasRole(highest, role)) {
    return validationError([{ field: 'role', message: `cannot be higher than ${highest}` }], 'forbidden');
  }
  // A token with any other role could create itself a token without the patterns.
  if (request.repos && role !== 'producer') {
    return validationError([{ field: 'repos', message: 'is allowed only for producer tokens' }]);
  }
  return role;
}
