import { parseInput, repoNameSchema } from '@crowsnest/contracts';
import * as z from 'zod';
import type { IgnoredEvent, RemovedWorkflows } from '../domain/parsed-event';
import { getRepoIdentity, githubRepoSchema } from '../github/github-run';

const deliverySchema = z.object({
  ref: z.string(),
  ref_type: z.string(),
  repository: githubRepoSchema.extend({ full_name: repoNameSchema }),
});

/** GitHub, Gitea and Forgejo send the same event when a branch or a tag is deleted. */
export function readDeleteEvent(payload: unknown): RemovedWorkflows | IgnoredEvent {
  const { ref, ref_type, repository } = parseInput(deliverySchema, payload);
  if (ref_type !== 'branch') return { ignored: 'Only the deletion of a branch is read.', repo: repository.full_name };
  return { removed: { ...getRepoIdentity(repository), branch: ref.replace(/^refs\/heads\//, '') } };
}
