import type { GithubRun } from '../producers/github-run';
import type { ActionsApi } from '../github/actions-api';
import type { Lookups } from './lookups';
import { findCandidates, MAX_LOOK_UPS, type PollTask } from './poll-task';
import type { PollState } from './poll-state';
import { getWorkflowIds } from './workflow-list';

export interface Search extends Pick<PollState, 'unsearched'> {
  /** Those that were given, and those that were found. */
  readonly runs: readonly GithubRun[];
}

/** In a busy repository, other runs crowd a workflow's latest verdict off the first page. */
export async function searchMissingVerdicts(
  api: ActionsApi,
  lookups: Lookups,
  task: PollTask,
  given: readonly GithubRun[],
): Promise<Search> {
  const { full_name: repo, default_branch: branch } = task.repository;
  const { unsearched = [], verdicts, workflows } = task.memory;
  const runs = [...given];
  const missing = (): string[] => {
    const judged = findCandidates(runs, task).filter(
      ({ run }) => run.conclusion === 'success' || run.conclusion === 'failure',
    );
    return getWorkflowIds(workflows)
      .activeIds.filter((id) => unsearched === 'all' || unsearched.includes(id))
      .filter((id) => !(id in verdicts) && !judged.some(({ key }) => key === id));
  };
  if (!branch || missing().length === 0) return { runs };

  if (unsearched === 'all') {
    const page = await lookups.make(api.runsOnBranch(repo, branch), 'search');
    runs.push(...(page?.runs ?? []));
    if (page && !page.hasNext) return { runs };
  }
  const ids = missing();
  for (const id of ids.slice(0, MAX_LOOK_UPS)) {
    if (!task.maySearch()) break;
    ids.shift();
    runs.push(...((await lookups.make(api.runsOnBranch(repo, branch, id), `search ${id}`))?.runs ?? []));
  }
  return { runs, unsearched: ids.length > 0 ? ids : undefined };
}
