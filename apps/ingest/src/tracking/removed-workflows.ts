/** Finds the red workflows of a repository that can never run again. */
import { SOURCES } from '@crowsnest/contracts';
import type { RedWorkflows } from '@crowsnest/entities';
import type { ListedWorkflows, RemovedWorkflows } from '../domain/parsed-event';
import { getRepoIdentity, type GithubRunWithRepo } from '../github/github-run';
import { getWorkflowIds, isWorkflowRetired } from '../github/workflow-list';
import type { RunLookups } from './run-lookups';

export interface Removals {
  readonly events: (ListedWorkflows | RemovedWorkflows)[];
  /** The workflows that are still red. */
  readonly red: RedWorkflows;
}

const MAX_BRANCH_CHECKS = 5;

export async function findDeletedBranches(
  { repository, run }: GithubRunWithRepo,
  red: RedWorkflows,
  lookups: RunLookups,
): Promise<Removals> {
  const branches = new Set(red.flatMap(({ branch }) => (branch && branch !== run.head_branch ? branch : [])));
  const deleted: string[] = [];
  for (const branch of [...branches].slice(0, MAX_BRANCH_CHECKS))
    if (await lookups.isBranchDeleted(branch)) deleted.push(branch);
  return {
    events: deleted.map((branch) => ({ removed: { ...getRepoIdentity(repository), branch } })),
    red: red.filter(({ branch }) => !branch || !deleted.includes(branch)),
  };
}

/** A workflow whose file is renamed gets a new id, and GitHub sends no webhook about the old one. */
export async function findRetiredWorkflows(
  { repository, run }: GithubRunWithRepo,
  red: RedWorkflows,
  lookups: RunLookups,
): Promise<Removals> {
  const hasOtherRed = red.some(({ githubId }) => githubId !== undefined && githubId !== run.workflow_id);
  const list = hasOtherRed ? await lookups.listWorkflows() : undefined;
  // A list without the workflow that has just run is out of date, or is that of a namesake on another server.
  if (!list || isWorkflowRetired({ ...list, isComplete: true }, run.workflow_id)) return { events: [], red };
  const stillRed = red.filter(({ githubId }) => !isWorkflowRetired(list, githubId));
  const listed = { ...getRepoIdentity(repository), source: SOURCES.githubActions, ...getWorkflowIds(list) };
  return { events: stillRed.length < red.length ? [{ listed }] : [], red: stillRed };
}
