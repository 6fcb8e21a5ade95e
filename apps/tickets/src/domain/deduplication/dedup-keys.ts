import { hash } from 'node:crypto';
import { SOURCES, type Run } from '@crowsnest/contracts';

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
}

const SOURCES_WITH_UNIQUE_RUN_IDS = new Set<string>([SOURCES.githubActions, SOURCES.gitlabCi]);

const SOURCES_WITHOUT_ATTEMPTS = new Set<string>([
  SOURCES.gitlabCi,
  SOURCES.giteaActions,
  SOURCES.forgejoActions,
  SOURCES.buildkite,
  SOURCES.circleci,
  SOURCES.cdevents,
  SOURCES.jenkins,
]);

/** The keys are stored, so a change to how they are made would let every remembered run count again. */
export function getDedupKeys(run: Run): DedupKeys {
  const numbered = getAttemptKeys(run, run.runAttempt);
  if (run.runId === undefined) return numbered;
  const attemptId = run.queueId ?? (run.isAttemptUnknown ? run.finishedAt : undefined);
  if (attemptId === undefined) {
    // A report from inside the job knows no finish time, and is the same run as its webhook.
    return run.runAttempt === 1 && SOURCES_WITHOUT_ATTEMPTS.has(run.source)
      ? { stored: numbered.stored, lookups: [...numbered.lookups, ...getAttemptKeys(run, 'any').lookups] }
      : numbered;
  }
  const [own, any] = [getAttemptKeys(run, attemptId), getAttemptKeys(run, 'any')];
  return {
    stored: [...own.stored, ...any.stored],
    lookups: own.lookups,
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
  if (workflowName === undefined) return singleKey(toKey('id', workflowId));

  // A report with only a name matches one with that name and an id, but two ids that share a name do not match.
  const [nameAlone, nameWithId] = [toKey('name', workflowName), toKey('name with id', workflowName)];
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
