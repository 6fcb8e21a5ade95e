import * as z from 'zod';
import { keywordSchema, teamSchema } from '../common/fields';
import { isSameName, loginSchema, TEAM_ROLES, type Me } from './accounts';

/** As a `team` filter, it stands for all of the caller's teams. */
export const MY_TEAMS = '@mine';

export const teamResponseSchema = z
  .object({
    name: z.string(),
    members: z.array(z.string()).describe('The logins of all members, maintainers included'),
    maintainers: z.array(z.string()),
    ruleCount: z.int().describe('The number of policy rules that give repositories to this team'),
    derivedCount: z.int().optional().describe('The number of repositories that watches give to this team, if any'),
  })
  .meta({ id: 'Team' });
export type Team = z.infer<typeof teamResponseSchema>;

export const policyTeamsSchema = z.object({
  items: z.array(teamResponseSchema.pick({ name: true, ruleCount: true, derivedCount: true })),
});
export type PolicyTeams = z.infer<typeof policyTeamsSchema>;

const loginsSchema = z.array(loginSchema).max(1_000);

export const teamPatchSchema = z.strictObject({
  members: loginsSchema.optional().describe('Replaces the members who are not maintainers'),
  maintainers: loginsSchema
    .optional()
    .describe('Replaces the maintainers. One who is left out stays a member, unless `members` is given too'),
});
export type TeamPatch = z.infer<typeof teamPatchSchema>;

export const newTeamSchema = teamPatchSchema.extend({
  name: teamSchema.refine((name) => !/^@(mine|none)$|^\.\.?$/i.test(name), 'is reserved'),
});
export type NewTeam = z.infer<typeof newTeamSchema>;

export const teamMemberSchema = z.strictObject({ role: keywordSchema(TEAM_ROLES).default('member') });
export type TeamMember = z.infer<typeof teamMemberSchema>;

/** An admin manages every team, and also what belongs to none. */
export function canManageTeam({ role, maintains = [] }: Me, team: string | null): boolean {
  return role === 'admin' || (team !== null && maintains.some((name) => isSameName(name, team)));
}

/** Returns the only teams whose tickets the caller may change, or nothing if there is no such limit. */
export function getEditableTeams(caller: Me | null | undefined): string[] | undefined {
  return caller?.isLimitedToTeams ? (caller.teams ?? []) : undefined;
}

/** A ticket without a team is everyone's. */
export function canEditTicket(editableTeams: readonly string[] | undefined, team: string | null | undefined): boolean {
  return !editableTeams || !team || editableTeams.some((name) => isSameName(name, team));
}

export function describeTeamLimit(team: string | null | undefined): string {
  return `Only members of the team ${team} may change its tickets.`;
}
