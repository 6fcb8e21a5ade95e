/** Describes a change of a user, as an event's type and as an audit entry. */
import {
  getChangeVerb,
  type AccountEvent,
  type AuditFields,
  type TeamMembership,
  type User,
} from '@crowsnest/contracts';
import { differenceWith } from 'es-toolkit';
import { isDeepStrictEqual } from 'node:util';

type UserChange = 'created' | 'updated' | 'deleted' | 'recovered';

const MEMBER_ACTIONS = {
  created: 'team.member-added',
  updated: 'team.member-updated',
  deleted: 'team.member-removed',
} as const;

export function getUserEventType(before: User | undefined, after: User): AccountEvent['type'] {
  return `crowsnest.user.${getChange(before, after)}.v1`;
}

export function isSameUser(a: User, b: User): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}

/** If only one membership has changed, the entry is about that team and not about the user. */
export function describeUserChange(before: User | undefined, after: User): AuditFields {
  const [left] = differenceWith(before?.teams ?? [], after.teams ?? [], isDeepStrictEqual);
  const [joined] = differenceWith(after.teams ?? [], before?.teams ?? [], isDeepStrictEqual);
  const team = (left ?? joined)?.name;
  const withoutTeam = (user: User): User => ({ ...user, teams: user.teams?.filter(({ name }) => name !== team) ?? [] });
  if (before && team && isSameUser(withoutTeam(before), withoutTeam(after))) {
    const toMember = (membership?: TeamMembership): object | undefined =>
      membership && { login: after.login, role: membership.role };
    return {
      action: MEMBER_ACTIONS[getChangeVerb(left, joined)],
      target: team,
      before: toMember(left),
      after: toMember(joined),
    };
  }
  return {
    action: `user.${getChange(before, after)}`,
    target: after.login,
    targetId: after.id,
    before: before && toAuditedUser(before),
    after: toAuditedUser(after),
  };
}

function getChange(before: User | undefined, after: User): UserChange {
  if (!before) return 'created';
  return Boolean(before.deletedAt) === Boolean(after.deletedAt) ? 'updated' : after.deletedAt ? 'deleted' : 'recovered';
}

function toAuditedUser({ role, email, mailOn, teams, oidc, github, suspendedAt, deletedAt, deletedBy }: User): object {
  return {
    role,
    email,
    mailOn,
    teams: teams?.map(({ name, role: held }) => `${name} (${held})`).sort(),
    oidc,
    githubLogin: github?.login,
    suspendedAt,
    deletedAt,
    deletedBy,
  };
}
