import { LIMITS, type Run } from '@crowsnest/contracts';
import { isOlder, stampOf, timeOf } from './ranking';
import { findFlake, withRun, type RecentRuns } from './recent-runs';

export type WorkflowRef = Pick<Run, 'source' | 'workflowId' | 'workflowName'>;

export interface WorkflowState extends WorkflowRef {
  readonly runs: RecentRuns;
  /** When a run of it was last accepted. */
  readonly heardAt: string;
  readonly flakes?: { readonly count: number; readonly lastAt: string };
}

/** Leaves room for the rest of a repository's state within DynamoDB's 400 KB. */
const MAX_BYTES = 250_000;

export function refOf({ source, workflowId, workflowName }: WorkflowRef): WorkflowRef {
  return { source, workflowId, workflowName };
}

/** Ids decide where both have one; otherwise a name stands for its id. */
export function isSameWorkflow(a: WorkflowRef, b: WorkflowRef): boolean {
  const isNamedAlike =
    a.workflowId !== undefined && b.workflowId !== undefined
      ? a.workflowId === b.workflowId
      : a.workflowName === b.workflowName && (a.workflowName !== undefined || a.workflowId === b.workflowId);
  return isNamedAlike && a.source.toLowerCase() === b.source.toLowerCase();
}

export function findWorkflow(workflows: readonly WorkflowState[], ref: WorkflowRef): WorkflowState | undefined {
  const matches = workflows.filter((workflow) => isSameWorkflow(workflow, ref));
  return matches.find(({ workflowId }) => workflowId === ref.workflowId) ?? matches[0];
}

/** The run's workflow ends up last. */
export function recordRun(
  workflows: readonly WorkflowState[],
  run: Run,
  forgotten?: string,
): { workflows: WorkflowState[]; isFlake: boolean } {
  const { others, known } = takeOut(workflows, run);
  const flake = findFlake(known?.runs ?? [], stampOf(run, forgotten));
  const runs = withRun(flake.runs, flake.run);
  const [newer, older] = !known || runs[0] === flake.run ? [run, known] : [known, run];
  // A first poll tells of runs that may be long past.
  const heardAt = run.isBaseline ? timeOf(run) : run.acceptedAt;
  const state: WorkflowState = {
    runs,
    heardAt: known && known.heardAt > heardAt ? known.heardAt : heardAt,
    flakes: flake.isNew ? addFlakes(known?.flakes, { count: 1, lastAt: timeOf(run) }) : known?.flakes,
    ...namesOf(newer, older),
  };
  return { workflows: [...others, state], isFlake: flake.isNew };
}

/** Adds what another repository's state knew of a workflow. */
export function absorb(workflows: readonly WorkflowState[], news: WorkflowState): WorkflowState[] {
  const { others, known } = takeOut(workflows, news);
  return [...others, known ? combine(known, news) : news];
}

/** An id with a name can show two states to be one. */
function takeOut(
  workflows: readonly WorkflowState[],
  ref: WorkflowRef,
): { others: WorkflowState[]; known?: WorkflowState } {
  const same =
    ref.workflowId === undefined
      ? [findWorkflow(workflows, ref)].filter((workflow) => workflow !== undefined)
      : workflows.filter((workflow) => isSameWorkflow(workflow, ref));
  return {
    others: workflows.filter((workflow) => !same.includes(workflow)),
    known: same.length > 0 ? same.reduce(combine) : undefined,
  };
}

function combine(a: WorkflowState, b: WorkflowState): WorkflowState {
  return {
    runs: b.runs.reduceRight<RecentRuns>((runs, run) => withRun(runs, run), a.runs),
    heardAt: a.heardAt > b.heardAt ? a.heardAt : b.heardAt,
    flakes: b.flakes ? addFlakes(a.flakes, b.flakes) : a.flakes,
    ...(isOlder(b.runs[0], a.runs[0]) ? namesOf(a, b) : namesOf(b, a)),
  };
}

function namesOf(newer: WorkflowRef, older: WorkflowRef | undefined): WorkflowRef {
  return {
    source: newer.source,
    workflowId: newer.workflowId ?? older?.workflowId,
    workflowName: newer.workflowName ?? older?.workflowName,
  };
}

function addFlakes(
  known: WorkflowState['flakes'],
  more: NonNullable<WorkflowState['flakes']>,
): WorkflowState['flakes'] {
  return known
    ? { count: known.count + more.count, lastAt: known.lastAt > more.lastAt ? known.lastAt : more.lastAt }
    : more;
}

/** Forgets the workflows heard of longest ago, green before red, but never the one heard of last. */
export function withinLimits(workflows: readonly WorkflowState[]): WorkflowState[] {
  const sizeOf = (workflow: WorkflowState): number => Buffer.byteLength(JSON.stringify(workflow));
  const kept = new Set(workflows);
  let bytes = workflows.reduce((total, workflow) => total + sizeOf(workflow), 0);

  const earlier = workflows.slice(0, -1);
  for (const verdict of ['success', 'failure']) {
    for (const workflow of earlier) {
      if (kept.size <= LIMITS.workflowsPerRepo && bytes <= MAX_BYTES) return [...kept];
      if (workflow.runs[0].status === verdict && kept.delete(workflow)) bytes -= sizeOf(workflow);
    }
  }
  return [...kept];
}
