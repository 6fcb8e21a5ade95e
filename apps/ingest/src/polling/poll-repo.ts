import { SOURCES, type RepoUpdate } from '@crowsnest/contracts';
import type { KnownWorkflows, PollState } from '@crowsnest/entities';
import type { GithubReader } from '@crowsnest/github';
import { latest } from '@crowsnest/utils';
import { isDeepStrictEqual } from 'node:util';
import type { RelatedReport, Report } from '../domain/report';
import { ActionsApi } from '../github/actions-api';
import { getListedWorkflowId, getRepoIdentity, type GithubRun } from '../github/github-run';
import { getWorkflowIds, isWorkflowRetired } from '../github/workflow-list';
import { BaselineReporter, isReplacedPlaceholder } from './baseline';
import { Lookups } from './lookups';
import { addSeenRuns, groupUnseenRuns, toIsoTime } from './poll-state';
import { findCandidates, VIA_WATCH, type PollTask } from './poll-task';
import { readRunPages } from './run-pages';
import { RunReporter } from './run-reporter';
import { searchMissingVerdicts } from './search-missing-verdicts';

export interface PollResult {
  readonly reports: (Report | RelatedReport)[];
  /** To be stored once the reports are durable. */
  readonly state: PollState;
  readonly pagesRead: number;
  readonly pagesChanged: number;
  /** False if runs were left for the next poll. */
  readonly isComplete: boolean;
  /** False if runs were left for the next poll, or a lookup has to be retried. */
  readonly isSettled: boolean;
  /** True if the poll asked for the list of workflows. */
  readonly hasListed: boolean;
}

/** One poll of one repository. It reads GitHub, and changes nothing. */
export async function pollRepo(github: GithubReader, given: PollTask): Promise<PollResult> {
  const { repository, state: before, isFirst, now } = given;
  const api = new ActionsApi(github);
  const lookups = new Lookups(before.tries);
  const { runs, pages, pagesRead, pagesChanged } = await readRunPages(api, given);

  const isSearching = before.unsearched !== undefined && given.maySearch();
  // The list is read after the runs, so a run's workflow can be missing from it only if it has been deleted.
  const hasListed = given.isListing || isSearching || needsWorkflows(runs, given);
  const list = hasListed
    ? await lookups.attempt(api.listWorkflows(repository.full_name, before.workflows), 'workflows')
    : undefined;
  const reenabled = list ? getWorkflowIds(list).activeIds.filter((id) => isWorkflowRetired(before.workflows, id)) : [];
  const isCutOff = isFirst && pages[0]?.hasNext === true;
  const known: PollState = {
    ...before,
    name: repository.full_name,
    workflows: list ?? before.workflows,
    unsearched: isCutOff ? 'all' : addUnsearched(before.unsearched, reenabled),
  };
  const task = { ...given, state: known };
  const search = isSearching
    ? await searchMissingVerdicts(api, lookups, task, runs)
    : { runs, unsearched: known.unsearched };

  // The runs of a retired workflow stay unseen, to be reported if it comes back.
  const candidates = findCandidates(search.runs, task);
  const trusted = list ?? { ...known.workflows, isComplete: false };
  const live = candidates.filter(({ run }) => !isWorkflowRetired(trusted, getListedWorkflowId(run)));
  const { newRuns, pastRuns } = groupUnseenRuns(live, known, isFirst, now);
  const reporter = new RunReporter(api, lookups, task);
  const baseline = new BaselineReporter(api, lookups, task, reporter);
  const hasEarlierRuns = pages[0]?.hasNext === true;
  for (const past of pastRuns) if (!isReplacedPlaceholder(past, live)) await baseline.report(past, hasEarlierRuns);
  const left = new Set(await reporter.reportNewRuns(newRuns));

  const handled = live.filter((next) => !left.has(next) && !lookups.shouldRetry(next.run.id)).map(({ run }) => run);
  const state = {
    ...(handled.length > 0 ? addSeenRuns(known, handled, now) : known),
    verdicts: reporter.verdicts,
  };
  const isComplete = left.size === 0;
  const isSettled = isComplete && !lookups.hasRetries();
  // Until a poll is settled, the next one reads the same pages again.
  const progress = isSettled
    ? {
        pages,
        newest: latest([before.newest, ...runs.map((run) => toIsoTime(run.created_at))]),
        unsearched: search.unsearched,
        tries: undefined,
      }
    : { tries: { ...(!isComplete && before.tries), ...lookups.tries } };
  return {
    reports: [
      ...buildRepoReports(given, list, live.length < candidates.length),
      ...reporter.reports,
      ...(isSettled ? confirmRedWorkflows(task, state) : []),
    ],
    state: { ...state, ...progress, ...(reenabled.length > 0 && { pages: [] }) },
    pagesRead,
    pagesChanged,
    isComplete,
    isSettled,
    hasListed,
  };
}

/** Returns false on the first poll of a green repository, which therefore costs one call. */
function needsWorkflows(runs: readonly GithubRun[], task: PollTask): boolean {
  const { state, isFirst, tracker, now } = task;
  const { newRuns, pastRuns } = groupUnseenRuns(findCandidates(runs, task), state, isFirst, now);
  const isPlainPass = ({ conclusion, name, display_title, workflow_id }: GithubRun): boolean =>
    conclusion === 'success' && name !== display_title && !isWorkflowRetired(state.workflows, workflow_id);
  // A disabled workflow may be enabled again.
  const mayBeRed = Object.values(state.verdicts).some(
    ({ isRed, githubId = '' }) => isRed && (githubId in state.workflows.byId || !state.workflows.isComplete),
  );
  return (
    newRuns.length > 0 ||
    pastRuns.some(([newest]) => newest && !isPlainPass(newest.run)) ||
    (tracker !== undefined && mayBeRed) ||
    state.tries?.workflows !== undefined
  );
}

/**
 * The list is also sent if a retired workflow has runs: a webhook may have reported one, and only a newer list takes it
 * off the ticket.
 */
function buildRepoReports(
  { repository, state, now }: PollTask,
  list: KnownWorkflows | undefined,
  hasRetiredRuns: boolean,
): Report[] {
  const event: RepoUpdate = { ...getRepoIdentity(repository), via: VIA_WATCH, acceptedAt: now };
  const reports: Report[] = state.name === repository.full_name ? [] : [{ confirmed: event }];
  if (list && (hasRetiredRuns || !isDeepStrictEqual(getWorkflowIds(list), getWorkflowIds(state.workflows))))
    reports.push({ listed: { ...event, source: SOURCES.githubActions, ...getWorkflowIds(list) } });
  return reports;
}

/** A token may have reported a pass for a workflow that GitHub shows as red. Only the tickets service can tell. */
function confirmRedWorkflows({ repository, now }: PollTask, { verdicts, workflows, unfinished }: PollState): Report[] {
  const redIds = Object.entries(verdicts)
    .filter(([key, { isRed, githubId }]) => key && isRed && githubId && !isWorkflowRetired(workflows, githubId))
    .map(([key]) => key);
  if (redIds.length === 0) return [];
  const event = { ...getRepoIdentity(repository), via: VIA_WATCH, acceptedAt: now, source: SOURCES.githubActions };
  return [{ polled: { ...event, redIds, unfinishedRunIds: Object.keys(unfinished) } }];
}

function addUnsearched(unsearched: PollState['unsearched'], ids: readonly string[]): PollState['unsearched'] {
  return unsearched === 'all' || ids.length === 0 ? unsearched : [...new Set([...(unsearched ?? []), ...ids])];
}
