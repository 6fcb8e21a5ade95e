import { isDeepStrictEqual } from 'node:util';
import { SOURCES, type RepoNews } from '@crowsnest/contracts';
import { latest } from '@crowsnest/utils';
import { getRepoIdentity, type GithubRun } from '../producers/github-run';
import type { Report } from '../domain/report';
import { ActionsApi, type GithubReader } from '../github/actions-api';
import { Lookups } from './lookups';
import { findCandidates, VIA_WATCH, type PollTask } from './poll-task';
import { searchMissingVerdicts } from './search-missing-verdicts';
import { toIsoTime, groupUnseenRuns, addSeenRuns, type PollState } from './poll-state';
import { readRunPages } from './run-pages';
import { RunReporter } from './run-reporter';
import { getWorkflowIds, isWorkflowRetired, type KnownWorkflows } from './workflow-list';

export interface PollResult {
  readonly reports: Report[];
  /** To be stored once the reports are durable. */
  readonly memory: PollState;
  readonly pagesRead: number;
  readonly pagesChanged: number;
  /** If not, more is waiting. */
  readonly isComplete: boolean;
  /** If not, more is waiting, or a look-up is to be tried again. */
  readonly isSettled: boolean;
  /** Whether it asked for the list of workflows. */
  readonly hasListed: boolean;
}

/** One poll of one repository. It reads GitHub, and changes nothing. */
export async function pollRepo(github: GithubReader, given: PollTask): Promise<PollResult> {
  const { repository, memory: before, isFirst, now } = given;
  const [api, lookups] = [new ActionsApi(github), new Lookups(before.tries)];
  const { runs, pages, pagesRead, pagesChanged } = await readRunPages(api, given);

  const isSearching = before.unsearched !== undefined && given.maySearch();
  // After the runs, so that it holds the workflow of each unless that has been deleted.
  const hasListed = given.isListing || isSearching || needsWorkflows(runs, given);
  const list = hasListed
    ? await lookups.make(api.workflows(repository.full_name, before.workflows), 'workflows')
    : undefined;
  const revived = list ? getWorkflowIds(list).activeIds.filter((id) => isWorkflowRetired(before.workflows, id)) : [];
  const isCutOff = isFirst && pages[0]?.hasNext === true;
  const known: PollState = {
    ...before,
    name: repository.full_name,
    workflows: list ?? before.workflows,
    unsearched: isCutOff ? 'all' : withMore(before.unsearched, revived),
  };
  const task = { ...given, memory: known };
  const search = isSearching
    ? await searchMissingVerdicts(api, lookups, task, runs)
    : { runs, unsearched: known.unsearched };

  // The runs of a retired workflow stay unseen, to be reported if it comes back.
  const candidates = findCandidates(search.runs, task);
  const trusted = list ?? { ...known.workflows, isComplete: false };
  const live = candidates.filter(({ run }) => !isWorkflowRetired(trusted, run.workflow_id));
  const { news, pasts } = groupUnseenRuns(live, known, isFirst, now);
  const reporter = new RunReporter(api, lookups, task);
  for (const past of pasts) await reporter.reportLatestVerdict(past);
  const left = new Set(await reporter.reportNews(news));

  const dealtWith = live.filter((next) => !left.has(next) && !lookups.isOwed(next.run.id)).map(({ run }) => run);
  const memory = {
    ...(dealtWith.length > 0 ? addSeenRuns(known, dealtWith, now) : known),
    verdicts: reporter.verdicts,
  };
  const isComplete = left.size === 0;
  const isSettled = isComplete && !lookups.isAnyOwed();
  // Until it is settled, the same pages are read again.
  const progress = isSettled
    ? {
        pages,
        newest: latest([before.newest, ...runs.map((run) => toIsoTime(run.created_at))]),
        unsearched: search.unsearched,
        tries: undefined,
      }
    : { tries: { ...(!isComplete && before.tries), ...lookups.tries } };
  return {
    reports: [...newsOfRepo(given, list, live.length < candidates.length), ...reporter.reports],
    memory: { ...memory, ...progress, ...(revived.length > 0 && { pages: [] }) },
    pagesRead,
    pagesChanged,
    isComplete,
    isSettled,
    hasListed,
  };
}

/** Spared on the first poll of a green repository, which so costs one call. */
function needsWorkflows(runs: readonly GithubRun[], task: PollTask): boolean {
  const { memory, isFirst, hasToken, now } = task;
  const { news, pasts } = groupUnseenRuns(findCandidates(runs, task), memory, isFirst, now);
  const isPlainPass = ({ conclusion, name, display_title, workflow_id }: GithubRun): boolean =>
    conclusion === 'success' && name !== display_title && !isWorkflowRetired(memory.workflows, workflow_id);
  // One that is disabled may be enabled again.
  const mayBeRed = Object.values(memory.verdicts).some(
    ({ isRed, githubId = '' }) => isRed && (githubId in memory.workflows.byId || !memory.workflows.isComplete),
  );
  return (
    news.length > 0 ||
    pasts.some(([newest]) => newest && !isPlainPass(newest.run)) ||
    (hasToken && mayBeRed) ||
    memory.tries?.workflows !== undefined
  );
}

/** A webhook may have brought a retired workflow's run, which only a later list takes off the ticket. */
function newsOfRepo(
  { repository, memory, now }: PollTask,
  list: KnownWorkflows | undefined,
  hasRetiredRuns: boolean,
): Report[] {
  const news: RepoNews = { ...getRepoIdentity(repository), via: VIA_WATCH, acceptedAt: now };
  const reports: Report[] = memory.name === repository.full_name ? [] : [{ confirmed: news }];
  if (list && (hasRetiredRuns || !isDeepStrictEqual(getWorkflowIds(list), getWorkflowIds(memory.workflows))))
    reports.push({ listed: { ...news, source: SOURCES.githubActions, ...getWorkflowIds(list) } });
  return reports;
}

function withMore(unsearched: PollState['unsearched'], ids: readonly string[]): PollState['unsearched'] {
  return unsearched === 'all' || ids.length === 0 ? unsearched : [...new Set([...(unsearched ?? []), ...ids])];
}
