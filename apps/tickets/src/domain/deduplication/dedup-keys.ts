import { SOURCES, type Run } from '@crowsnest/contracts';
import { hash } from 'node:crypto';

/** 96 bits in base64. Keys are compared within one repository, so two runs never share one by chance. */
export const DEDUP_KEY_LENGTH = 16;

export interface DedupKeys {
  /** The keys to store when the run is seen. */
  readonly stored: readonly string[];
  /** The run is a duplicate if any of these has been stored. */
  readonly lookups: readonly string[];
  /**
   * The run is also a duplicate if it was reported from inside its job, which stored one of `lookups`, unless another
   * attempt has already been matched with that report and stored one of `claimed`.
   */
  readonly jobReport?: { readonly lookups: readonly string[]; readonly claimed: readonly string[] };
  /** Identifies a report about one part of the run: a job, or a child pipeline. */
  readonly part?: string;
}

const SOURCES_WITH_UNIQUE_RUN_IDS = new Set<string>([SOURCES.githubActions, SOURCES.gitlabCi]);

/** Their run ids are unique too, but format 1 stored their keys with the workflow. */
const SOURCES_WITH_FORMER_KEYS = new Set<string>([SOURCES.giteaActions, SOURCES.forgejoActions]);

const SOURCES_WITHOUT_ATTEMPTS = new Set<string>([
  SOURCES.gitlabCi,
  SOURCES.giteaActions,
  SOURCES.forgejoActions,
  SOURCES.buildkite,
  SOURCES.circleci,
  SOURCES.cdevents,
  SOURCES.jenkins,
]);

/**
 * The keys are stored, so a change to how they are made would let every remembered run count again. `origin` is given
 * for a source's second and later origins, whose run ids may be the same as those of the first.
 */
export function getDedupKeys(given: Run, origin?: string): DedupKeys {
  const run =
    origin === undefined
      ? given
      : {
          ...given,
          reportId: `${origin} ${given.reportId}`,
          runId: given.runId && `${origin} ${given.runId}`,
          parentRunId: given.parentRunId && `${origin} ${given.parentRunId}`,
        };
  if (run.parentRunId !== undefined) {
    // A child counts like a report from inside its parent, so a parent that mirrors it does not count again.
    const parent = { ...run, runId: run.parentRunId, isAttemptUnknown: undefined };
    const family = getRunKeys(parent);
    const own = getRunKeys(run);
    return {
      ...family,
      stored: [...family.stored, ...own.stored.slice(1)],
      jobReport: own.jobReport,
      part: own.stored[0],
    };
  }
  if (run.job === undefined) return getRunKeys(run);
  // The event's own id tells a job's retry from a repeat of its first report.
  const eventId = given.reportId.startsWith('event:') ? given.reportId : '';
  return {
    ...getRunKeys(run),
    part: getAttemptKeys(run, JSON.stringify([run.runAttempt, run.job, eventId])).stored[0],
  };
}

function getRunKeys(run: Run): DedupKeys {
  const numbered = getAttemptKeys(run, run.runAttempt);
  if (run.runId === undefined) return numbered;
  const attemptId = run.queueId ?? (run.isAttemptUnknown ? run.finishedAt : undefined);
  if (attemptId === undefined) {
    // A report from inside the job knows no finish time, and is the same run as its webhook.
    return run.runAttempt === 1 && SOURCES_WITHOUT_ATTEMPTS.has(run.source)
      ? { stored: numbered.stored, lookups: [...numbered.lookups, ...getAttemptKeys(run, 'any').lookups] }
      : numbered;
  }
  // GitLab's API gives a finish time in milliseconds, and its webhook may give the same time in whole seconds.
  const sharedId = run.source === SOURCES.gitlabCi ? attemptId.replace(/\.\d{3}Z$/, '.000Z') : attemptId;
  const own = getAttemptKeys(run, sharedId);
  const any = getAttemptKeys(run, 'any');
  const formerKeys = sharedId === attemptId ? [] : getAttemptKeys(run, attemptId).lookups;
  return {
    stored: [...own.stored, ...any.stored],
    lookups: [...own.lookups, ...formerKeys],
    jobReport: { lookups: numbered.lookups, claimed: any.lookups },
  };
}

function getAttemptKeys(run: Run, attempt: number | string): DedupKeys {
  const source = run.source.toLowerCase();
  const identity = run.runId === undefined ? ['report', run.reportId] : ['run', run.runId];
  const toKey = (...workflow: (string | undefined)[]): string =>
    hash('sha256', JSON.stringify([source, ...identity, attempt, run.status, ...workflow]), 'base64url').slice(
      0,
      DEDUP_KEY_LENGTH,
    );

  const { workflowId, workflowName } = run;
  if (SOURCES_WITH_UNIQUE_RUN_IDS.has(source) || (workflowId ?? workflowName) === undefined) return singleKey(toKey());
  const keys = getWorkflowKeys(run, toKey);
  return SOURCES_WITH_FORMER_KEYS.has(source) ? { stored: [toKey()], lookups: [toKey(), ...keys.lookups] } : keys;
}

function getWorkflowKeys(
  { workflowId, workflowName }: Run,
  toKey: (...workflow: (string | undefined)[]) => string,
): DedupKeys {
  if (workflowName === undefined) return singleKey(toKey('id', workflowId));

  // A report with only a name matches one with that name and an id, but two ids that share a name do not match.
  const nameAlone = toKey('name', workflowName);
  const nameWithId = toKey('name with id', workflowName);
  if (workflowId === undefined) return { stored: [nameAlone], lookups: [nameAlone, nameWithId] };
  const byId = toKey('id', workflowId);
  return { stored: [byId, nameWithId], lookups: [byId, nameAlone] };
}

function singleKey(key: string): DedupKeys {
  return { stored: [key], lookups: [key] };
}

export function splitDedupKeys(joined: string): string[] {
  return Array.from({ length: joined.length / DEDUP_KEY_LENGTH }, (_, index) =>
    joined.slice(index * DEDUP_KEY_LENGTH, (index + 1) * DEDUP_KEY_LENGTH),
  );
}
