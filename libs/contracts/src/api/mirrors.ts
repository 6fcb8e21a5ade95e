import * as z from 'zod';
import { ApiError } from '../common/api-error';
import { parsedString } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';
import { getWatchHost, parseWatchTarget } from './watches';

/** Content's answer to the removal of a mirror names the owner in this header, if no detached repository needs it. */
export const RELEASED_OWNER_HEADER = 'x-crowsnest-released-owner';

export const MIRROR_TARGET_RULE = 'must be a GitHub user or organization, owner/* or owner/repo';

/** Parses a name or a URL into `owner/repo` or `owner/*`. */
export function parseMirrorTarget(input: string): string | undefined {
  const target = parseWatchTarget(input);
  return target && getWatchHost(target) === 'GitHub' && /^[\w-]{1,39}\//.test(target) ? target : undefined;
}

export const newMirrorSchema = z.strictObject({
  target: parsedString(parseMirrorTarget, MIRROR_TARGET_RULE).describe('`owner/repo`, or `owner/*`'),
  owner: z
    .string()
    .trim()
    .regex(/^[\w-]{1,39}$/, 'must be up to 39 letters, digits, hyphens and underscores')
    .optional()
    .describe("The owner of the copies, if it is not to be GitHub's. No local account may have this name"),
});
export type NewMirror = z.infer<typeof newMirrorSchema>;

export function getMirrorOwner({ target, owner }: NewMirror): string {
  return owner ?? target.slice(0, target.indexOf('/'));
}

/** `what` is the name that is taken, and `holder` says by what. */
export function mirrorNameTakenError(what: string, holder: string): ApiError {
  const advice = 'To mirror under another owner, give "owner" in the API, or --owner to crowsnest mirror.';
  return new ApiError('name-taken', `The name ${what} is taken by ${holder}. ${advice}`);
}

export const detachMirrorSchema = z.strictObject({
  repo: repoNameSchema.optional().describe('Detaches only this repository. Its name here or on GitHub'),
  force: z.boolean().default(false).describe('Detaches even if the import is not complete'),
});
export type DetachMirror = z.infer<typeof detachMirrorSchema>;

const progressFields = {
  status: z
    .enum(['importing', 'ok', 'failing'])
    .describe('`importing` until everything has been copied once. What is `failing` is tried again'),
  error: z.string().nullable(),
  syncedAt: timestampSchema.nullable().describe('Every change from before this time has been copied'),
  issueCount: z.int(),
  pullCount: z.int(),
  commentCount: z.int(),
};

export const mirrorSchema = z
  .object({
    id: z.uuid(),
    target: z.string(),
    owner: z.string().describe('The owner of the copies'),
    createdAt: timestampSchema,
    createdBy: z.string(),
    ...progressFields,
    syncRequestedAt: timestampSchema
      .nullable()
      .describe('A requested sync is complete once `syncedAt` is not before this'),
    repoCount: z.int(),
    importedCount: z.int().describe('The number of repositories whose import is complete'),
    skipped: z
      .array(z.object({ repo: z.string(), reason: z.string() }))
      .describe(`Up to ${LIMITS.pageItems} repositories on GitHub that it does not copy`),
  })
  .meta({ id: 'Mirror' });
export type Mirror = z.infer<typeof mirrorSchema>;

export const mirroredRepoSchema = z
  .object({
    repo: z.string().describe('The full name of the copy'),
    upstream: z.string().describe('The full name on GitHub'),
    upstreamUrl: z.string(),
    isPrivate: z.boolean(),
    ...progressFields,
  })
  .meta({ id: 'MirroredRepo' });
export type MirroredRepo = z.infer<typeof mirroredRepoSchema>;
