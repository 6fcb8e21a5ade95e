import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { toHostedRepoName } from '../text/hosted-repo-name';
import {
  accountName,
  branchName,
  clearable,
  direction,
  flag,
  freeText,
  line,
  listQuerySchema,
  oneOf,
  required,
  webAddress,
} from './fields';

export const HOSTED_REPO_NAME = /^(?!\.{1,2}$)[\w.-]{1,100}$/;

const repoName = required(line(CONTENT_LIMITS.repoNameCharacters))
  .transform(toHostedRepoName)
  .refine((name) => HOSTED_REPO_NAME.test(name), 'is reserved');

const settingsSchema = z.object({
  description: clearable(freeText(CONTENT_LIMITS.descriptionCharacters)),
  homepage: clearable(webAddress),
  language: clearable(line(CONTENT_LIMITS.nameCharacters)),
  private: flag.optional(),
  visibility: oneOf('public', 'private').optional(),
  default_branch: branchName.optional(),
  has_issues: flag.optional(),
});

export const newRepoSchema = settingsSchema.extend({ name: repoName });
export type NewRepo = z.infer<typeof newRepoSchema>;

export const repoPatchSchema = settingsSchema.extend({ name: repoName.optional(), archived: flag.optional() });
export type RepoPatch = z.infer<typeof repoPatchSchema>;

const topic = line(CONTENT_LIMITS.topicCharacters)
  .toLowerCase()
  .regex(/^[a-z\d][a-z\d-]*$/, 'must start with a letter or a digit, and hold only letters, digits and hyphens');

export const topicListSchema = z.object({ names: z.array(topic).max(CONTENT_LIMITS.topicsPerRepo) });

export const transferSchema = z.object({ new_owner: accountName, new_name: repoName.optional() });
export type Transfer = z.infer<typeof transferSchema>;

export const repoQuerySchema = listQuerySchema.extend({
  type: oneOf('all', 'owner', 'member', 'public', 'private', 'forks', 'sources').optional(),
  sort: oneOf('full_name', 'created', 'updated', 'pushed').optional(),
  direction,
  visibility: oneOf('all', 'public', 'private').default('all'),
  affiliation: z
    .string()
    .transform((input): unknown[] => input.split(','))
    .pipe(z.array(oneOf('owner', 'collaborator', 'organization_member')))
    .optional(),
});
export type RepoQuery = z.infer<typeof repoQuerySchema>;

/** From the fewest rights to the most. */
export const PERMISSIONS = ['read', 'triage', 'write', 'maintain', 'admin'] as const;
export type Permission = (typeof PERMISSIONS)[number];

const permission = oneOf('pull', 'push', ...PERMISSIONS).transform((word): Permission =>
  word === 'pull' ? 'read' : word === 'push' ? 'write' : word,
);
export const collaboratorSchema = z.object({ permission: permission.prefault('push') });
export const collaboratorQuerySchema = listQuerySchema.extend({
  affiliation: oneOf('all', 'direct', 'outside').default('all'),
  permission: permission.optional(),
});
export type CollaboratorQuery = z.infer<typeof collaboratorQuerySchema>;

export const newForkSchema = z.object({ organization: clearable(accountName), name: clearable(repoName) });
export type NewFork = z.infer<typeof newForkSchema>;

export const forkQuerySchema = listQuerySchema.extend({
  sort: oneOf('newest', 'oldest', 'stargazers', 'watchers').default('newest'),
});
export type ForkQuery = z.infer<typeof forkQuerySchema>;

export const starredQuerySchema = listQuerySchema.extend({
  sort: oneOf('created', 'updated').default('created'),
  direction,
});
export type StarredQuery = z.infer<typeof starredQuerySchema>;
