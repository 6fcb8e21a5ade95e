import {
  isRepoAllowed,
  normalizeKey,
  parseInput,
  REPO_CONFIRMED,
  REPO_RETIRED,
  repoUpdateSchema,
  RUN_FINISHED,
  SOURCES,
  validationError,
  WORKFLOWS_LISTED,
  type Caller,
  type RepoUpdate,
  type Run,
  type RunEvent,
  type WorkflowList,
} from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import type { IgnoredEvent, ParsedEvent } from './parsed-event';

/** The common form of what arrives by webhook, HTTP, Kafka or polling. */
export type Report =
  | { readonly run: Run }
  | { readonly retired: RepoUpdate }
  | { readonly confirmed: RepoUpdate }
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

/**
 * The host within which `repoId` is unique, if the event names none. Any other source is assumed to have one server.
 */
const DEFAULT_HOSTS = new Map<string, string>([
  [SOURCES.githubActions, 'github.com'],
  [SOURCES.gitlabCi, 'gitlab.com'],
]);

/** If a forge runs its own CI, a run's URL starts with the repository's URL. */
const FORGE_RUN_URL = /^(.+?)\/(?:actions\/runs|-\/pipelines)\/\d/;

/** A finish time further ahead than this comes from a broken clock, and would outrank every real run for ever. */
const MAX_CLOCK_LEAD_MS = DAY_MS;

/** `fallbackId` identifies the report if the event has no id of its own. */
export function toReport(event: ParsedEvent, metadata: ReportMetadata, fallbackId: string): Report {
  if ('ignored' in event) return event;
  if ('retired' in event) return { retired: toRepoEvent(event.retired, metadata) };
  if ('confirmed' in event) return { confirmed: toRepoEvent(event.confirmed, metadata) };
  const { repo, status, id, repoId, repoHost, finishedAt } = event;
  if (status === 'cancelled' || status === 'skipped')
    return { ignored: `A ${status} run has no verdict.`, repo: repo.name };

  const source = event.source ? (KNOWN_SOURCES.get(normalizeKey(event.source)) ?? event.source) : SOURCES.unnamed;
  const knownHost = repoHost ?? repo.host ?? DEFAULT_HOSTS.get(source);
  const host = (knownHost ?? source).toLowerCase();
  const isPlausible = finishedAt && Date.parse(finishedAt) - Date.parse(metadata.acceptedAt) <= MAX_CLOCK_LEAD_MS;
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
      finishedAt: isPlausible ? finishedAt : undefined,
      failedJobs: event.failedJobs,
      isAttemptUnknown: event.isAttemptUnknown,
      startedAfter: isPlausible ? event.startedAfter : undefined,
      queueId: event.queueId,
      reportId: id === undefined ? fallbackId : `event:${id}`,
      ...metadata,
    },
  };
}

/**
 * Validates the event, since it has not been through `parsePlainEvent` and a 2xx must mean that tickets can read it.
 */
function toRepoEvent(identity: Pick<RepoUpdate, 'repo' | 'repoId'>, { via, acceptedAt }: ReportMetadata): RepoUpdate {
  return parseInput(repoUpdateSchema, { ...identity, via, acceptedAt });
}

/** Returns the type and data of the event that carries the report to the tickets service. */
export function toEventContent(report: Exclude<Report, IgnoredEvent>): { type: RunEvent['type']; data: RepoUpdate } {
  if ('run' in report) return { type: RUN_FINISHED, data: report.run };
  if ('retired' in report) return { type: REPO_RETIRED, data: report.retired };
  if ('confirmed' in report) return { type: REPO_CONFIRMED, data: report.confirmed };
  return { type: WORKFLOWS_LISTED, data: report.listed };
}

/** Throws if any of the reports is outside the token's patterns. */
export function assertReposAllowed(reports: Report[], patterns: readonly string[] | undefined): Report[] {
  const errors = reports.flatMap((report, index) =>
    'run' in report && !isRepoAllowed(patterns, report.run.repo)
      ? { entry: index + 1, field: 'repo', message: `${report.run.repo} is outside this token's patterns` }
      : [],
  );
  if (errors.length > 0) throw validationError(errors, 'forbidden');
  return reports;
}
