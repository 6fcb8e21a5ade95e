import type { PollState } from '@crowsnest/entities';
import type { ActionsApi } from '../github/actions-api';
import type { GithubRun } from '../github/github-run';
import { getWorkflowIds } from '../github/workflow-list';
import type { Lookups } from './lookups';
import { findCandidates, MAX_LOOKUPS, type PollTask } from './poll-task';

export interface Search extends Pick<PollState, 'unsearched'> {
  /** The runs that were passed in, and those that the search found. */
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
  const { unsearched = [], verdicts, workflows } = task.state;
  const runs = [...given];
  const missing = (): string[] => {
    const withVerdict = findCandidates(runs, task).filter(
      ({ run }) => run.conclusion === 'success' || run.conclusion === 'failure',
    );
    return getWorkflowIds(workflows)
      .activeIds.filter((id) => unsearched === 'all' || unsearched.includes(id))
      .filter((id) => !(id in verdicts) && !withVerdict.some(({ key }) => key === id));
  };
  if (!branch || missing().length === 0) return { runs };

  if (unsearched === 'all') {
    const page = await lookups.attempt(api.listRunsOnBranch(repo, branch), 'search');
    runs.push(...(page?.runs ?? []));
    if (page && !page.hasNext) return { runs };
  }
  const ids = missing();
  for (const id of ids.slice(0, MAX_LOOKUPS)) {
    if (!task.maySearch()) break;
    ids.shift();
    runs.push(...((await lookups.attempt(api.listRunsOnBranch(repo, branch, id), `search ${id}`))?.runs ?? []));
  }
  return { runs, unsearched: ids.length > 0 ? ids : undefined };
}
