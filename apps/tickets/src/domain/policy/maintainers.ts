/** What a team's maintainer may do to the policy. */
import { ApiError, canManageTeam, validationError, type Caller, type PolicyFields } from '@crowsnest/contracts';
import { isDeepStrictEqual } from 'node:util';
import { RuleSet } from './rule-set';

const ADMIN_FIELDS = ['allowReruns', 'readLogs', 'testArtifacts'] as const;

/**
 * Returns the fields with the admins' own as the rule has them. Leaving those out, or sending back the values that are in
 * force, is no attempt to change them.
 */
export function keepAdminFields(rules: RuleSet, scope: string, fields: PolicyFields): PolicyFields {
  const rule = rules.findRule(scope);
  const policy = rules.getPolicy(scope);
  const changed = ADMIN_FIELDS.filter((field) =>
    fields[field] === null
      ? rule?.[field] !== undefined
      : !isDeepStrictEqual(fields[field] ?? policy[field], policy[field]),
  );
  if (changed.length > 0)
    throw validationError(
      changed.map((field) => ({ field, message: 'can be changed only by an admin' })),
      'forbidden',
    );
  return { ...fields, ...Object.fromEntries(ADMIN_FIELDS.map((field) => [field, rule?.[field]])) };
}

/** Every repository that the rule can match, now or later, must belong to the caller's teams before the change and after it. */
export function assertMaintains(caller: Caller, scope: string, before: RuleSet, after: RuleSet): void {
  const findOther = (rules: RuleSet): string | null | undefined =>
    rules.getTeams(scope).find((team) => !canManageTeam(caller, team));
  const owner = findOther(before);
  const newOwner = findOther(after);
  if (owner !== undefined) {
    const whose = owner === null ? 'no team' : `the team ${owner}`;
    throw new ApiError(
      'forbidden',
      `${scope} covers repositories that belong to ${whose}. Only an admin may change their policy.`,
    );
  }
  if (newOwner !== undefined)
    throw new ApiError('forbidden', `This would take ${scope} away from your teams. Only an admin may do that.`);
}
