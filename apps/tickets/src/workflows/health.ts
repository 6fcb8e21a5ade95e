/** How a repository's workflows stand, under its policy. */
import { LIMITS, type RedWorkflow, type Ticket, type TicketStatus, type Workflow } from '@crowsnest/contracts';
import { DAY_MS, addMilliseconds, latest } from '@crowsnest/utils';
import { expectedRunsOf, type ExpectedRun } from '../policy/expectations';
import { ignores, type RepoPolicy } from '../policy/rules';
import type { Repo } from '../repos/repo';
import { latestWith, redRunsOf, streakOf } from './recent-runs';
import { liveWorkflowsOf } from './retired';
import type { WorkflowState } from './workflow-state';

/** The fields of a ticket that follow from its repository and the policy. */
export type Health = Pick<Ticket, 'team' | 'redWorkflows' | 'redWorkflowCount' | 'redSince' | 'passingSince'>;

const FLAKY_FOR_MS = 30 * DAY_MS;

export function healthOf(repo: Repo, policy: RepoPolicy, status: TicketStatus): Health {
  const red = status === 'open' ? redWorkflowsOf(repo, policy) : [];
  return {
    team: policy.team,
    redWorkflows: red.slice(0, LIMITS.redWorkflowsShown),
    redWorkflowCount: red.length,
    redSince: red[0]?.redSince ?? null,
    passingSince: (status === 'open' && red.length === 0 && greenSinceOf(repo, policy)) || null,
  };
}

/** When the last of the workflows that have been red turned green. */
export function greenSinceOf(repo: Repo, policy: RepoPolicy): string | undefined {
  const green = liveWorkflowsOf(repo).filter(
    (workflow) => workflow.runs[0].status === 'success' && !ignores(policy, workflow),
  );
  const recovered = green.filter(({ runs }) => latestWith('failure', runs));
  return latest((recovered.length > 0 ? recovered : green).map(passingSinceOf));
}

export function presentWorkflow(repo: Repo, policy: RepoPolicy, workflow: WorkflowState): Workflow {
  const [run] = workflow.runs;
  const isIgnored = ignores(policy, workflow);
  const silence = silencesOf(repo, policy).find((missed) => missed.workflow === workflow);
  const red = isIgnored ? undefined : redness(workflow, silence);
  return {
    repo: repo.name,
    ...(red ?? { ...summaryOf(workflow), redSince: null, firstRedCommit: null, isSilent: false }),
    status: run.status,
    runId: run.runId ?? null,
    runAttempt: run.runAttempt,
    runNumber: run.runNumber ?? null,
    commit: run.commit ?? null,
    finishedAt: run.at,
    isRed: red !== undefined,
    passingSince: passingSinceOf(workflow) ?? null,
    isIgnored,
    flakeCount: workflow.flakes?.count ?? 0,
  };
}

/** Longest red first. */
function redWorkflowsOf(repo: Repo, policy: RepoPolicy): RedWorkflow[] {
  const silences = silencesOf(repo, policy);
  const known = liveWorkflowsOf(repo).flatMap((workflow) => {
    const red = redness(
      workflow,
      silences.find((missed) => missed.workflow === workflow),
    );
    return red && !ignores(policy, workflow) ? red : [];
  });
  const neverHeard = silences
    .filter(({ workflow }) => !workflow)
    .map(({ ref, dueAt }): RedWorkflow => ({
      ...{ source: ref.source, workflowId: null, workflowName: ref.workflowName ?? null, branch: null, runUrl: null },
      ...{ lastGreenCommit: null, isFlaky: false, redSince: dueAt, firstRedCommit: null, isSilent: true },
    }));
  const orderOf = ({ redSince, workflowName, workflowId }: RedWorkflow): string =>
    `${redSince} ${workflowName} ${workflowId}`;
  return [...known, ...neverHeard].sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
}

function silencesOf(repo: Repo, policy: RepoPolicy): ExpectedRun[] {
  const { silences = [] } = repo;
  if (silences.length === 0) return [];
  return expectedRunsOf(repo, policy).filter(({ key }) =>
    silences.some((silence) => silence.key === key && !silence.forgotten),
  );
}

function redness(workflow: WorkflowState, silence: ExpectedRun | undefined): RedWorkflow | undefined {
  const firstRed = redRunsOf(workflow.runs).at(-1);
  const redSince = firstRed?.at ?? silence?.dueAt;
  if (!redSince) return undefined;
  return Object.assign(summaryOf(workflow), {
    redSince,
    firstRedCommit: firstRed?.commit ?? null,
    isSilent: silence !== undefined,
  });
}

function summaryOf({
  source,
  workflowId,
  workflowName,
  runs,
  flakes,
}: WorkflowState): Omit<RedWorkflow, 'redSince' | 'firstRedCommit' | 'isSilent'> {
  return {
    source,
    workflowId: workflowId ?? null,
    workflowName: workflowName ?? null,
    branch: runs[0].branch ?? null,
    runUrl: runs[0].runUrl ?? null,
    lastGreenCommit: latestWith('success', runs)?.commit ?? null,
    isFlaky: flakes !== undefined && addMilliseconds(flakes.lastAt, FLAKY_FOR_MS) >= runs[0].at,
  };
}

function passingSinceOf({ runs }: WorkflowState): string | undefined {
  return runs[0].status === 'success' ? streakOf(runs).at(-1)?.at : undefined;
}
