import {
  normalizeKey,
  isRepoAllowed,
  parseInput,
  validationError,
  REPO_CONFIRMED,
  REPO_RETIRED,
  repoNewsSchema,
  RUN_FINISHED,
  SOURCES,
  WORKFLOWS_LISTED,
  type Caller,
  type RepoNews,
  type Run,
  type RunEvent,
  type WorkflowList,
} from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import type { IgnoredEvent, ParsedEvent } from '../producers/producer';

/** What every door makes of what it is given. */
export type Report =
  | { readonly run: Run }
  | { readonly retired: RepoNews }
  | { readonly confirmed: RepoNews }
  | { readonly listed: WorkflowList }
  | IgnoredEvent;

/** How an event came in. */
export type ReportMetadata = Pick<
  Run,
  'via' | 'acceptedAt' | 'reportedBy' | 'allowedRepos' | 'isBaseline' | 'traceparent'
>;

export function buildMetadata(via: string, now: Date, caller?: Caller | null, traceparent?: string): ReportMetadata {
  return { via, acceptedAt: now.toISOString(), reportedBy: caller?.login, allowedRepos: caller?.repos, traceparent };
}

const KNOWN_SOURCES = new Map<string, string>(Object.values(SOURCES).map((source) => [normalizeKey(source), source]));

/** Where `repoId` is unique, if the event does not say. Any other source is taken to have one server. */
const USUAL_HOSTS = new Map<string, string>([
  [SOURCES.githubActions, 'github.com'],
  [SOURCES.gitlabCi, 'gitlab.com'],
]);

/** Where a forge runs its own CI, a run's page lies under the repository's. */
const FORGE_RUN_URL = /^(.+?)\/(?:actions\/runs|-\/pipelines)\/\d/;

/** A finish time further ahead than this is a broken clock, and would outrank every real run for good. */
const MAX_CLOCK_LEAD_MS = DAY_MS;

/** `fallbackId` tells the report from others if the event has no id of its own. */
export function toReport(event: ParsedEvent, metadata: ReportMetadata, fallbackId: string): Report {
  if ('ignored' in event) return event;
  if ('retired' in event) return { retired: checkedNews(event.retired, metadata) };
  if ('confirmed' in event) return { confirmed: checkedNews(event.confirmed, metadata) };
  const { repo, status, id, repoId, repoHost, finishedAt } = event;
  if (status === 'cancelled' || status === 'skipped')
    return { ignored: `A ${status} run has no verdict.`, repo: repo.name };

  const source = event.source ? (KNOWN_SOURCES.get(normalizeKey(event.source)) ?? event.source) : SOURCES.unnamed;
  const knownHost = repoHost ?? repo.host ?? USUAL_HOSTS.get(source);
  const host = (knownHost ?? source).toLowerCase();
  const isBelievable = finishedAt && Date.parse(finishedAt) - Date.parse(metadata.acceptedAt) <= MAX_CLOCK_LEAD_MS;
  return {
    run: {
      repo: repo.name,
      repoId: repoId === undefined ? undefined : { host, id: repoId },
      repoUrl:
        FORGE_RUN_URL.exec(event.runUrl ?? '')?.[1] ??
        (knownHost && /^[\w.-]+$/.test(knownHost) ? `https://${knownHost}/${repo.name}` : undefined),
      status,
      source,
      workflowId: event.workflowId,
      workflowName: event.workflowName,
      runId: event.runId,
      // Producers that do not count attempts send 0.
      runAttempt: event.runAttempt || 1,
      runNumber: event.runNumber,
      runUrl: event.runUrl,
      message: event.message,
      branch: event.branch,
      commit: event.commit,
      finishedAt: isBelievable ? finishedAt : undefined,
      failedJobs: event.failedJobs,
      isAttemptUnknown: event.isAttemptUnknown,
      startedAfter: isBelievable ? event.startedAfter : undefined,
      queueId: event.queueId,
      reportId: id === undefined ? fallbackId : `event:${id}`,
      ...metadata,
    },
  };
}

/** Unlike a run it has not been through `parsePlainEvent`, and what tickets cannot read must not get 2xx. */
function checkedNews(identity: Pick<RepoNews, 'repo' | 'repoId'>, { via, acceptedAt }: ReportMetadata): RepoNews {
  return parseInput(repoNewsSchema, { ...identity, via, acceptedAt });
}

/** The type and the data of the event that carries it to tickets. */
export function toEventContent(report: Exclude<Report, IgnoredEvent>): { type: RunEvent['type']; data: RepoNews } {
  if ('run' in report) return { type: RUN_FINISHED, data: report.run };
  if ('retired' in report) return { type: REPO_RETIRED, data: report.retired };
  if ('confirmed' in report) return { type: REPO_CONFIRMED, data: report.confirmed };
  return { type: WORKFLOWS_LISTED, data: report.listed };
}

/** Refuses them all if any is outside the token's patterns. */
export function assertReposAllowed(reports: Report[], patterns: readonly string[] | undefined): Report[] {
  const faults = reports.flatMap((report, index) =>
    'run' in report && !isRepoAllowed(patterns, report.run.repo)
      ? { entry: index + 1, field: 'repo', message: `${report.run.repo} is outside this token's patterns` }
      : [],
  );
  if (faults.length > 0) throw validationError(faults, 'forbidden');
  return reports;
}
