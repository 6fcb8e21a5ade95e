import {
  getForgeRepoUrl,
  getOriginFromRunUrl,
  isRepoAllowed,
  LIMITS,
  normalizeSource,
  parseInput,
  REPO_CONFIRMED,
  REPO_RETIRED,
  REPO_TEAM_DERIVED,
  repoUpdateSchema,
  retiredWorkflowsSchema,
  RUN_FINISHED,
  SOURCES,
  validationError,
  workflowListSchema,
  WORKFLOWS_LISTED,
  WORKFLOWS_POLLED,
  WORKFLOWS_RETIRED,
  type Caller,
  type JobResults,
  type PolledWorkflows,
  type RepoUpdate,
  type RetiredWorkflows,
  type Run,
  type RunEvent,
  type TeamUpdate,
  type Verdict,
  type WorkflowList,
} from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import type * as z from 'zod';
import { toJobName } from './job-results';
import type { ForwardedEvent, IgnoredEvent, ParsedEvent, ParsedRun, RelatedEvent } from './parsed-event';
import { toPeople } from './run-people';

/** The common form of what arrives by webhook, HTTP, Kafka or polling. */
export type Report =
  | { readonly run: Run }
  | { readonly retired: RepoUpdate }
  | { readonly confirmed: RepoUpdate }
  | { readonly listed: WorkflowList }
  | { readonly removed: RetiredWorkflows }
  | { readonly polled: PolledWorkflows }
  | { readonly team: TeamUpdate }
  | ForwardedEvent
  | IgnoredEvent;

/** A further report that was found while a delivery was read. It is published, but the receipt does not count it. */
export interface RelatedReport {
  readonly related: Report;
}

export function isOwnReport(report: Report | RelatedReport): report is Report {
  return !('related' in report);
}

/** How an event came in. */
export type ReportMetadata = Pick<
  Run,
  'via' | 'acceptedAt' | 'reportedBy' | 'allowedRepos' | 'isBaseline' | 'isVerified' | 'traceparent'
> & { readonly cannotRename?: boolean };

export function buildMetadata(via: string, now: Date, caller?: Caller | null, traceparent?: string): ReportMetadata {
  const { login, repos, cannotRename } = caller ?? {};
  return { via, acceptedAt: now.toISOString(), reportedBy: login, allowedRepos: repos, cannotRename, traceparent };
}

/**
 * The host within which `repoId` is unique, if the event names none. Any other source is assumed to have one server.
 */
const DEFAULT_HOSTS = new Map<string, string>([
  [SOURCES.githubActions, 'github.com'],
  [SOURCES.gitlabCi, 'gitlab.com'],
]);

/** CI systems that run apart from the repository's host, so that their run numbers are not unique within that host. */
const STANDALONE_SOURCES = new Set<string>([SOURCES.buildkite, SOURCES.circleci, SOURCES.jenkins, SOURCES.cdevents]);

/** A finish time further ahead than this comes from a broken clock, and would outrank every real run for ever. */
const MAX_CLOCK_LEAD_MS = DAY_MS;

export function toWebhookReport(
  event: ParsedEvent,
  metadata: ReportMetadata,
  fallbackId: string,
): Report | RelatedReport {
  return 'related' in event
    ? { related: toReport(event.related, metadata, fallbackId) }
    : toReport(event, metadata, fallbackId);
}

/** `fallbackId` identifies the report if the event has no id of its own. */
export function toReport(
  event: Exclude<ParsedEvent, RelatedEvent>,
  { cannotRename, ...metadata }: ReportMetadata,
  fallbackId: string,
): Report {
  if ('ignored' in event || 'forwardedRepo' in event) return event;
  if ('retired' in event) return { retired: toRepoEvent(repoUpdateSchema, event.retired, metadata) };
  if ('confirmed' in event) return { confirmed: toRepoEvent(repoUpdateSchema, event.confirmed, metadata) };
  if ('removed' in event) return { removed: toRepoEvent(retiredWorkflowsSchema, event.removed, metadata) };
  if ('listed' in event) return { listed: toRepoEvent(workflowListSchema, event.listed, metadata) };
  const { repo, status, id, repoId, repoHost, finishedAt } = event;
  const job = event.job && toJobName(event.job);
  if (status === 'cancelled' || status === 'skipped')
    return { ignored: `A ${status} run has no verdict.`, repo: repo.name };

  const source = normalizeSource(event.source);
  const knownHost = repoHost ?? repo.host ?? DEFAULT_HOSTS.get(source);
  const host = (knownHost ?? source).toLowerCase();
  const isPlausible = finishedAt && Date.parse(finishedAt) - Date.parse(metadata.acceptedAt) <= MAX_CLOCK_LEAD_MS;
  return {
    run: {
      repo: repo.name,
      repoId: repoId === undefined ? undefined : { host, id: repoId },
      repoUrl:
        getForgeRepoUrl(event.runUrl) ??
        (knownHost && /^[\w.-]+$/.test(knownHost) ? `https://${knownHost}/${repo.name}` : undefined),
      status,
      source,
      origin: getOrigin(event, source),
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
      ...(status === 'failure' && toPeople(event)),
      finishedAt: isPlausible ? finishedAt : undefined,
      job,
      jobs: job ? toSingleJobResults(job, status) : event.jobs,
      failedJobs: job && status === 'failure' ? [{ name: job, steps: [] }] : event.failedJobs,
      parentRunId: event.parentRunId,
      followsDefaultBranch: event.followsDefaultBranch,
      isAttemptUnknown: event.isAttemptUnknown,
      startedAfter: isPlausible ? event.startedAfter : undefined,
      queueId: event.queueId,
      reportId: id === undefined ? fallbackId : `event:${id}`,
      ...metadata,
      ...(cannotRename && { allowedRepos: [repo.name] }),
    },
  };
}

/** No host is assumed here, because a report without an origin matches the workflow of any. */
function getOrigin({ origin, repo, repoHost, runUrl }: ParsedRun, source: string): string | undefined {
  const host = STANDALONE_SOURCES.has(source) ? undefined : (repoHost ?? repo.host)?.toLowerCase();
  return (origin ?? host ?? getOriginFromRunUrl(source, runUrl))?.slice(0, LIMITS.nameCharacters);
}

function toSingleJobResults(job: string, status: Verdict): JobResults {
  const isFailure = status === 'failure';
  return { failed: isFailure ? [job] : [], passed: isFailure ? [] : [job], skipped: [], isComplete: false };
}

/**
 * Validates the event, since it has not been through `parsePlainEvent` and a 2xx must mean that tickets can read it.
 */
function toRepoEvent<T>(schema: z.ZodType<T>, fields: object, { via, acceptedAt }: ReportMetadata): T {
  return parseInput(schema, { ...fields, via, acceptedAt });
}

/** Returns the type and data of the event that carries the report to the tickets service. */
export function toEventContent(report: Exclude<Report, IgnoredEvent | ForwardedEvent>): {
  type: RunEvent['type'];
  data: RepoUpdate;
} {
  if ('run' in report) return { type: RUN_FINISHED, data: report.run };
  if ('retired' in report) return { type: REPO_RETIRED, data: report.retired };
  if ('confirmed' in report) return { type: REPO_CONFIRMED, data: report.confirmed };
  if ('removed' in report) return { type: WORKFLOWS_RETIRED, data: report.removed };
  if ('polled' in report) return { type: WORKFLOWS_POLLED, data: report.polled };
  if ('team' in report) return { type: REPO_TEAM_DERIVED, data: report.team };
  return { type: WORKFLOWS_LISTED, data: report.listed };
}

/** Throws if any run is outside the token's patterns, and drops the related reports that are. */
export function enforceRepoPatterns(
  reports: (Report | RelatedReport)[],
  patterns: readonly string[] | undefined,
): (Report | RelatedReport)[] {
  const errors = reports.flatMap((report, index) =>
    'run' in report && !isRepoAllowed(patterns, report.run.repo)
      ? { entry: index + 1, field: 'repo', message: `${report.run.repo} is outside this token's patterns` }
      : [],
  );
  if (errors.length > 0) throw validationError(errors, 'forbidden');
  if (!patterns) return reports;
  return reports.filter(
    (report) =>
      isOwnReport(report) || 'ignored' in report.related || isRepoAllowed(patterns, getRepo(report.related) ?? ''),
  );
}

export function getRepo(report: Report): string | undefined {
  if ('ignored' in report) return report.repo;
  return 'forwardedRepo' in report ? report.forwardedRepo : toEventContent(report).data.repo;
}
