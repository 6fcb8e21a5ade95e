import { ApiError, SOURCES, type RepoUpdate } from '@crowsnest/contracts';
import type { GitlabPollState } from '@crowsnest/entities';
import { GitlabUnavailableError } from '@crowsnest/gitlab';
import { addMilliseconds, DAY_MS, latest, MINUTE_MS } from '@crowsnest/utils';
import type { ParsedRun } from '../domain/parsed-event';
import type { Report } from '../domain/report';
import { AWAITED_FOR_MS, MAX_NEW_RUN_AGE_DAYS } from '../polling/poll-state';
import { VIA_WATCH } from '../polling/poll-task';
import { readFirstPoll } from './first-poll';
import { getProjectIdentity, type GitlabApi, type ListedPipeline } from './gitlab-api';
import { isRunning, mayCount, PipelineReader, type ProjectTask } from './pipeline-reader';
import { toWatchReport } from './watch-report';

export interface ProjectPoll {
  readonly reports: Report[];
  /** To be stored once the reports are durable. */
  readonly state: GitlabPollState;
  /** False if pipelines were left for the next poll. */
  readonly isComplete: boolean;
  /** Why a pipeline could not be read. The others are reported, and the next poll asks for that one again. */
  readonly error?: Error;
}

interface Changes {
  readonly reports: Report[];
  readonly listed: readonly ListedPipeline[];
  /** The pipelines that are still to be read, oldest change first. */
  readonly left?: readonly ListedPipeline[];
  readonly error?: Error;
}

/** A change can become visible later than a newer one. */
const OVERLAP_MS = 10 * MINUTE_MS;
const MAX_PAGES = 50;
/** Keeps one project's backlog from using all the quota. */
const MAX_PIPELINES_PER_POLL = 10;
const MAX_BRANCH_CHECKS = 5;
/** These keep the stored state small. The entries of the newest pipelines stay. */
const MAX_ENTRIES = { handled: 5_000, unfinished: 200, parents: 1_000, verdicts: 200 };

/**
 * One poll of one project. It reads GitLab, and changes nothing. It always asks for the pipelines, because a project's
 * `last_activity_at` is updated at most once an hour, and not by scheduled pipelines.
 */
export async function pollProject(api: GitlabApi, task: ProjectTask): Promise<ProjectPoll> {
  const { project, state: before, isFirst, now } = task;
  const reader = new PipelineReader(api, task);
  const changes: Changes = await (isFirst ? readFirstPoll : readChanges)(api, reader, task);
  const { listed, left = [], error } = changes;
  const isComplete = left.length === 0 && reader.changedIds.size === 0;
  const event: RepoUpdate = { ...getProjectIdentity(project), via: VIA_WATCH, acceptedAt: now };
  const deleted = isComplete ? await findDeletedBranches(api, reader, task) : [];

  const cursor = latest([before.cursor, ...(left[0] ? [left[0]] : listed).map(({ updated_at }) => updated_at)]);
  const state: GitlabPollState = {
    host: 'gitlab',
    name: project.path_with_namespace,
    cursor,
    firstCursor: isFirst ? cursor : before.firstCursor,
    handled: pruneEntries(reader.handled, MAX_ENTRIES.handled, (time) => time >= (withOverlap(cursor) ?? '')),
    unfinished: updateUnfinished(listed, task),
    parents: pruneEntries(reader.parents, MAX_ENTRIES.parents),
    verdicts: pruneEntries(reader.verdicts, MAX_ENTRIES.verdicts, ({ branch }) => !branch || !deleted.includes(branch)),
  };
  const reports: Report[] = [
    ...(before.name === state.name ? [] : [{ confirmed: event }]),
    ...changes.reports,
    ...deleted.map((branch) => ({ removed: { ...event, branch } })),
    ...(isComplete ? confirmRedWorkflows(event, state) : []),
  ];
  return { reports, state, isComplete, error };
}

/** A retried job changes its pipeline's `updated_at`, so this finds it however old the pipeline is. */
async function readChanges(api: GitlabApi, reader: PipelineReader, task: ProjectTask): Promise<Changes> {
  const { project, state } = task;
  const filter = { updated_after: withOverlap(state.cursor) };
  const { items: listed } = await api.listPipelines(project, filter, MAX_PAGES);
  // A child can finish, or be retried, without a change to its parent.
  if (Object.keys(state.parents).length > 0)
    listed.push(...(await api.listPipelines(project, { ...filter, source: 'parent_pipeline' }, MAX_PAGES)).items);

  // A child whose parent is not known yet is read along with that parent.
  const changed = listed
    .filter((pipeline) => mayCount(pipeline, task) && !isRunning(pipeline) && !reader.isHandled(pipeline))
    .filter(({ id, source }) => source !== 'parent_pipeline' || id in state.parents)
    .sort((a, b) => a.updated_at.localeCompare(b.updated_at) || Number(a.id) - Number(b.id));
  const runs: ParsedRun[] = [];
  let error: Error | undefined;
  for (const pipeline of changed.slice(0, MAX_PIPELINES_PER_POLL)) {
    if (reader.isHandled(pipeline)) continue;
    try {
      await reader.readWithChildren(pipeline, runs);
    } catch (cause) {
      if (!(cause instanceof GitlabUnavailableError || cause instanceof ApiError)) throw cause;
      error = cause;
      // Only an answer about this one pipeline leaves a chance for the others.
      if (cause instanceof GitlabUnavailableError && (cause.status ?? 0) < 500) break;
    }
  }
  return {
    reports: runs.filter((run) => isNew(run, task)).map((run) => toWatchReport(run, task)),
    listed,
    left: changed.filter((pipeline) => !reader.isHandled(pipeline)),
    error,
  };
}

/** GitLab also updates pipelines that finished long ago, for example when one is given a name. */
function isNew({ finishedAt }: ParsedRun, { state, now }: ProjectTask): boolean {
  const horizon = latest([withOverlap(state.firstCursor), addMilliseconds(now, -MAX_NEW_RUN_AGE_DAYS * DAY_MS)]);
  return !finishedAt || finishedAt >= (horizon ?? '');
}

async function findDeletedBranches(
  api: GitlabApi,
  reader: PipelineReader,
  { project }: ProjectTask,
): Promise<string[]> {
  const red = Object.values(reader.verdicts).flatMap(({ isRed, branch }) => (isRed && branch ? branch : []));
  const deleted: string[] = [];
  for (const branch of [...new Set(red)].slice(0, MAX_BRANCH_CHECKS))
    if (await api.isBranchDeleted(project, branch)) deleted.push(branch);
  return deleted;
}

function updateUnfinished(listed: readonly ListedPipeline[], task: ProjectTask): GitlabPollState['unfinished'] {
  const unfinished = { ...task.state.unfinished };
  for (const pipeline of listed) {
    if (isRunning(pipeline) && mayCount(pipeline, task)) unfinished[pipeline.id] = pipeline.updated_at;
    else delete unfinished[pipeline.id];
  }
  return pruneEntries(unfinished, MAX_ENTRIES.unfinished, (time) => time >= addMilliseconds(task.now, -AWAITED_FOR_MS));
}

/** A token may have reported a pass for a workflow that GitLab shows as red. Only the tickets service can tell. */
function confirmRedWorkflows(event: RepoUpdate, { verdicts, unfinished }: GitlabPollState): Report[] {
  const redIds = Object.entries(verdicts).flatMap(([id, { isRed }]) => (isRed ? id : []));
  if (redIds.length === 0) return [];
  return [{ polled: { ...event, source: SOURCES.gitlabCi, redIds, unfinishedRunIds: Object.keys(unfinished) } }];
}

function withOverlap(cursor: string | undefined): string | undefined {
  return cursor && addMilliseconds(cursor, -OVERLAP_MS);
}

function pruneEntries<T>(
  entries: Readonly<Record<string, T>>,
  max: number,
  isNeeded: (value: T) => boolean = () => true,
): Record<string, T> {
  return Object.fromEntries(
    Object.entries(entries)
      .filter(([, value]) => isNeeded(value))
      .slice(-max),
  );
}
