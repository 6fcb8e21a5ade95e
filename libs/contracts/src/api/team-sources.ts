import * as z from 'zod';
import { parsedString } from '../common/fields';
import { LIMITS } from '../limits';
import { NO_CONTROL_CHARACTERS } from '../text/control-characters';

export const TEAM_SOURCE_RULE = 'must be property:NAME, topic:PREFIX, codeowners or group';

/** Returns the source in its usual spelling. A star after a topic's prefix is dropped. */
export function parseTeamSource(input: string): string | undefined {
  const [, word = '', argument = ''] = /^([a-z]+)\s*(?:[:=](.*))?$/i.exec(input.trim()) ?? [];
  const kind = word.toLowerCase();
  if (kind === 'codeowners' || kind === 'group') return argument.trim() ? undefined : kind;
  const value = kind === 'topic' ? argument.trim().replace(/\*$/, '').toLowerCase() : argument.trim();
  const isValid = /^[^*,]{1,100}$/.test(value) && NO_CONTROL_CHARACTERS.test(value) && value.isWellFormed();
  return isValid && (kind === 'topic' || kind === 'property') ? `${kind}:${value}` : undefined;
}

export const teamFromSchema = z
  .array(parsedString(parseTeamSource, TEAM_SOURCE_RULE))
  .max(LIMITS.teamSources)
  .overwrite((sources) => [...new Set(sources)])
  .describe(
    "Where to look for each repository's team, in order: `property:NAME`, `topic:PREFIX`, `codeowners` or `group`",
  );

export const derivedTeamSchema = z.object({
  team: z.string(),
  source: z.string().describe("The entry of the watch's `teamFrom` that gave the team"),
  watch: z.string().describe("The watch's target"),
});
export type DerivedTeam = z.infer<typeof derivedTeamSchema>;

/** Says where a repository's team comes from. */
export const teamOriginSchema = z.object({
  teamRule: z.string().optional().describe('The name or pattern of the rule that sets the team, if one does'),
  derivedTeam: derivedTeamSchema
    .optional()
    .describe('The team that a watch has found. It applies unless a rule sets one'),
});
export type TeamOrigin = z.infer<typeof teamOriginSchema>;

export function describeTeamOrigin({ teamRule, derivedTeam }: TeamOrigin): string | null {
  if (teamRule === undefined) return derivedTeam?.source ?? null;
  return `rule ${teamRule}${derivedTeam ? `, which overrides ${derivedTeam.team} from ${derivedTeam.source}` : ''}`;
}
