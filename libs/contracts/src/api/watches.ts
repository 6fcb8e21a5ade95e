import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { githubRepoNameOf } from '../text/repo-name';
import { parsedString } from './fields';

const OWNER_FORM = /^(?:(?:https?:\/\/[^/]+|(?:www\.)?github\.com)\/(?:orgs\/)?|@)?([\w-]{1,39})(?:\/\*?)?$/i;

/** `owner/repo` or `owner/*`, from a name or a URL. */
export function watchTargetOf(typed: string): string | undefined {
  const owner = OWNER_FORM.exec(typed.trim())?.[1];
  return owner ? `${owner}/*` : githubRepoNameOf(typed);
}

export const WATCH_TARGET_RULE = 'must be a GitHub user or organization, owner/* or owner/repo';

export const newWatchSchema = z.strictObject({
  target: parsedString(watchTargetOf, WATCH_TARGET_RULE).describe('`owner/*` or `owner/repo`'),
});
export type NewWatch = z.infer<typeof newWatchSchema>;

export const watchSchema = z
  .object({
    id: z.uuid(),
    target: z.string(),
    createdAt: timestampSchema,
    createdBy: z.string(),
    status: z.enum(['pending', 'ok', 'failing']).describe('`pending` until its first poll is complete'),
    error: z.string().nullable(),
    failingSince: timestampSchema.nullable(),
    lastPolledAt: timestampSchema.nullable().describe('Every repository has been polled since'),
    isStale: z.boolean().describe('Whether that is too long ago to trust that all is green'),
    repoCount: z.int(),
    skippedCount: z.int().describe('Forks and archived repositories'),
    refusedCount: z.int().describe('Repositories whose runs GitHub does not show'),
  })
  .meta({ id: 'Watch' });
export type Watch = z.infer<typeof watchSchema>;
