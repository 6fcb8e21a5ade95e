import { bareWord, SOURCES, type PlainEvent, type Run } from '@crowsnest/contracts';

/** What every door makes of what it is given. */
export type Report = { readonly run: Run } | { readonly ignored: string };

/** How an event came in. */
export type Arrival = Pick<Run, 'via' | 'acceptedAt' | 'reportedBy' | 'allowedRepos'>;

const KNOWN_SOURCES = new Map<string, string>(Object.values(SOURCES).map((source) => [bareWord(source), source]));

/** Where `repoId` is unique, if the event does not say. Any other source is taken to have one server. */
const USUAL_HOSTS = new Map<string, string>([
  [SOURCES.githubActions, 'github.com'],
  [SOURCES.gitlabCi, 'gitlab.com'],
]);

/** A finish time further ahead than this is a broken clock, and would outrank every real run for good. */
const MOST_CLOCK_LEAD_MS = 24 * 60 * 60_000;

/** `fallbackId` tells the report from others if the event has no id of its own. */
export function toReport(event: PlainEvent, arrival: Arrival, fallbackId: string): Report {
  const { repo, status, id, repoId, repoHost, finishedAt } = event;
  if (status === 'cancelled' || status === 'skipped') return { ignored: `A ${status} run has no verdict.` };

  const source = event.source ? (KNOWN_SOURCES.get(bareWord(event.source)) ?? event.source) : SOURCES.unnamed;
  const host = (repoHost ?? repo.host ?? USUAL_HOSTS.get(source) ?? source).toLowerCase();
  const isBelievable = finishedAt && Date.parse(finishedAt) - Date.parse(arrival.acceptedAt) <= MOST_CLOCK_LEAD_MS;
  return {
    run: {
      repo: repo.name,
      repoId: repoId === undefined ? undefined : { host, id: repoId },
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
      reportId: id === undefined ? fallbackId : `event:${id}`,
      ...arrival,
    },
  };
}
