import { LIMITS } from '@crowsnest/contracts';
import type { RedWorkflows, TrackedWorkflow } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { buildWorkflowId, isOnDefaultBranch } from '../domain/classify-run';
import type { ListedWorkflows, RemovedWorkflows } from '../domain/parsed-event';
import { getListedWorkflowId, getRepoIdentity, toRawRun } from '../github/github-run';
import { applyRun, type AppliedRun, type RunInput } from './apply-run';
import { findDeletedBranches, findRetiredWorkflows } from './removed-workflows';
import { TrackedWorkflowsStore, type TrackingState } from './tracked-workflows.store';

export interface TrackingTask extends RunInput {
  /** True unless a watch reads the list of workflows anyway. */
  readonly listsWorkflows: boolean;
}

export interface TrackedRun extends Omit<AppliedRun, 'workflow'> {
  readonly removals: readonly (ListedWorkflows | RemovedWorkflows)[];
  /** The failures that keep the workflow red. */
  readonly redJobs: TrackedWorkflow['redJobs'];
}

/** Reads the jobs of GitHub's runs, for webhooks and watches alike. A pass of a green workflow costs no call. */
@Injectable()
export class RunTracker {
  constructor(private readonly store: TrackedWorkflowsStore) {}

  /** The run must be one that counts. Tracking a run twice does no harm. */
  track(task: TrackingTask): Promise<TrackedRun> {
    const { given, context, lookups } = task;
    const { repo, repoId } = getRepoIdentity(given.repository);
    const repoKey = (repoId ? `${repoId.host}/${repoId.id}` : repo.toLowerCase()).slice(0, LIMITS.nameCharacters);
    return retryOnConflict(async () => {
      const state = await this.store.load(repoKey, buildWorkflowId(toRawRun(given), context) ?? '');
      const { workflow, run, others } = await applyRun(task, state.workflow);

      const isPass = given.run.conclusion === 'success';
      const branches = await findDeletedBranches(given, updateRedList(task, state, workflow), lookups);
      const retired =
        task.listsWorkflows && isPass ? await findRetiredWorkflows(given, branches.red, lookups) : undefined;
      if (!(await this.store.save(state, workflow, (retired ?? branches).red))) return VERSION_CONFLICT;
      return { run, others, removals: [...branches.events, ...(retired?.events ?? [])], redJobs: workflow.redJobs };
    });
  }
}

function updateRedList(
  { given, context }: TrackingTask,
  { key, red }: TrackingState,
  workflow: TrackedWorkflow,
): RedWorkflows {
  if (workflow.redJobs.length === 0) return red.filter((entry) => entry.key !== key);
  if (red.some((entry) => entry.key === key)) return red;
  const raw = toRawRun(given);
  const hasOwnBranch = !raw.hasFinalId && !raw.isRelease && !isOnDefaultBranch(raw, context);
  const branch = (hasOwnBranch && raw.branch?.slice(0, LIMITS.nameCharacters)) || undefined;
  return [...red, { key, githubId: getListedWorkflowId(given.run), branch }].slice(-LIMITS.workflowsPerRepo);
}
