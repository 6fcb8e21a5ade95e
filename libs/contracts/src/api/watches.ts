import * as z from 'zod';
import { parsedString } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { getGitlabPath, namesGitlab, parseGitlabTarget } from '../text/gitlab-target';
import { parseGithubRepoName } from '../text/repo-name';
import { teamFromSchema } from './team-sources';

const OWNER_FORM = /^(?:(?:https?:\/\/[^/]+|(?:www\.)?github\.com)\/(?:orgs\/)?|@)?([\w-]{1,39})(?:\/\*?)?$/i;

/** Parses a name or a URL into `owner/repo` or `owner/*`, with `gitlab:` in front if it is on GitLab. */
export function parseWatchTarget(input: string): string | undefined {
  if (namesGitlab(input)) return parseGitlabTarget(input);
  const owner = OWNER_FORM.exec(input.trim())?.[1];
  return owner ? `${owner}/*` : parseGithubRepoName(input);
}

export type WatchHostName = 'GitHub' | 'GitLab';

export function getWatchHost(target: string): WatchHostName {
  return getGitlabPath(target) === undefined ? 'GitHub' : 'GitLab';
}

/**
 * Returns the patterns of the repository names that a watch covers. On GitLab, `group/name` is a project or a subgroup,
 * and only the server knows which.
 */
export function getWatchPatterns(target: string): string[] {
  const path = getGitlabPath(target);
  if (path === undefined) return [target];
  return path.endsWith('/*') ? [path] : [path, `${path}/*`];
}

export const WATCH_TARGET_RULE =
  'must be a GitHub user or organization, owner/* or owner/repo, or for GitLab gitlab:group or gitlab:group/project';

export const newWatchSchema = z.strictObject({
  target: parsedString(parseWatchTarget, WATCH_TARGET_RULE).describe(
    '`owner/*`, `owner/repo`, `gitlab:group/*` or `gitlab:group/project`',
  ),
  teamFrom: teamFromSchema.optional(),
});
export type NewWatch = z.infer<typeof newWatchSchema>;

export const watchPatchSchema = z.strictObject({
  teamFrom: teamFromSchema.nullish().describe('Replaces the sources of teams. An empty list or null removes them'),
});
export type WatchPatch = z.infer<typeof watchPatchSchema>;

export const watchSchema = z
  .object({
    id: z.uuid(),
    target: z.string(),
    createdAt: timestampSchema,
    createdBy: z.string(),
    status: z.enum(['pending', 'ok', 'failing']).describe('`pending` until its first poll is complete'),
    error: z.string().nullable(),
    failingSince: timestampSchema.nullable(),
    lastPolledAt: timestampSchema.nullable().describe('Every repository has been polled since this time'),
    isStale: z.boolean().describe('Whether the last poll is too old for a green result to be trusted'),
    repoCount: z.int(),
    polledCount: z
      .int()
      .optional()
      .describe('Until the first poll is complete, the number of repositories that it has read'),
    skippedCount: z.int().describe('The number of forks and archived repositories, which are not polled'),
    refusedCount: z.int().describe('The number of repositories whose runs the host denies access to'),
    refusedRepos: z.array(z.string()).optional().describe(`The names of up to ${LIMITS.pageItems} of them`),
    teamFrom: z.array(z.string()).optional().describe("Where it looks for each repository's team, in order"),
    teamError: z.string().optional().describe('Why a source of teams cannot be read. The known teams are kept'),
  })
  .meta({ id: 'Watch' });
export type Watch = z.infer<typeof watchSchema>;
