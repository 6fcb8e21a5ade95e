import { LIMITS, type Run, type Verdict } from '@crowsnest/contracts';
import { isOlder, stampOf, type RunStamp } from './ranking';

export type WorkflowRef = Pick<Run, 'source' | 'workflowId' | 'workflowName'>;

export interface WorkflowState extends WorkflowRef {
  readonly status: Verdict;
  /** The run that gave `status`. */
  readonly latest: RunStamp;
  /** The latest run with the other verdict. */
  readonly latestContrary?: RunStamp;
}

/** Leaves room for the rest of a repository's state within DynamoDB's 400 KB. */
const MOST_BYTES = 250_000;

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

export function latestWith(verdict: Verdict, workflow: WorkflowState): RunStamp | undefined {
  return workflow.status === verdict ? workflow.latest : workflow.latestContrary;
}

export function recordRun(workflows: readonly WorkflowState[], run: Run): WorkflowState[] {
  return absorb(workflows, { status: run.status, latest: stampOf(run), ...refOf(run) });
}

/** Adds what is known of one workflow, which ends up last. An id with a name can show two states to be one. */
export function absorb(workflows: readonly WorkflowState[], news: WorkflowState): WorkflowState[] {
  const same =
    news.workflowId === undefined
      ? [findWorkflow(workflows, news)].filter((workflow) => workflow !== undefined)
      : workflows.filter((workflow) => isSameWorkflow(workflow, news));
  return [...workflows.filter((workflow) => !same.includes(workflow)), same.reduce(combine, news)];
}

function combine(news: WorkflowState, known: WorkflowState): WorkflowState {
  const [newer, older] = isOlder(news.latest, known.latest) ? [known, news] : [news, known];
  const contrary = latestWith(newer.status === 'failure' ? 'success' : 'failure', older);
  const keepsOwn = !contrary || (newer.latestContrary && isOlder(contrary, newer.latestContrary));
  return {
    status: newer.status,
    latest: newer.latest,
    source: newer.source,
    workflowId: newer.workflowId ?? older.workflowId,
    workflowName: newer.workflowName ?? older.workflowName,
    latestContrary: keepsOwn ? newer.latestContrary : contrary,
  };
}

/** Forgets the workflows heard of longest ago, green before red, but never the one heard of last. */
export function withinLimits(workflows: readonly WorkflowState[]): WorkflowState[] {
  const sizeOf = (workflow: WorkflowState): number => Buffer.byteLength(JSON.stringify(workflow));
  const kept = new Set(workflows);
  let bytes = workflows.reduce((total, workflow) => total + sizeOf(workflow), 0);

  const earlier = workflows.slice(0, -1);
  for (const verdict of ['success', 'failure']) {
    for (const workflow of earlier) {
      if (kept.size <= LIMITS.workflowsPerRepo && bytes <= MOST_BYTES) return [...kept];
      if (workflow.status === verdict && kept.delete(workflow)) bytes -= sizeOf(workflow);
    }
  }
  return [...kept];
}
