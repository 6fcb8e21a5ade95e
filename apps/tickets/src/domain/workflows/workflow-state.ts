/** The list of a repository's workflows, each with its recent runs. */
import { LIMITS, type Run } from '@crowsnest/contracts';
import type { WorkflowRef, WorkflowState } from '@crowsnest/entities';
import { getRunTime, isOlder, summarizeRun } from './ranking';
import { detectFlake, insertRun, type RecentRuns } from './recent-runs';

type Flakes = NonNullable<WorkflowState['flakes']>;

/** Leaves room for the rest of a repository's state within DynamoDB's limit of 400 KB for an item. */
const MAX_WORKFLOWS_BYTES = 250_000;

export function toWorkflowRef({ source, workflowId, workflowName }: WorkflowRef): WorkflowRef {
  return { source, workflowId, workflowName };
}

/** Compares ids if both workflows have one, and names otherwise. */
export function isSameWorkflow(a: WorkflowRef, b: WorkflowRef): boolean {
  const isSameIdOrName =
    a.workflowId !== undefined && b.workflowId !== undefined
      ? a.workflowId === b.workflowId
      : a.workflowName === b.workflowName && (a.workflowName !== undefined || a.workflowId === b.workflowId);
  return isSameIdOrName && a.source.toLowerCase() === b.source.toLowerCase();
}

export function findWorkflow(workflows: readonly WorkflowState[], ref: WorkflowRef): WorkflowState | undefined {
  const matches = workflows.filter((workflow) => isSameWorkflow(workflow, ref));
  return matches.find(({ workflowId }) => workflowId === ref.workflowId) ?? matches[0];
}

/** Adds a run to its workflow, and moves that workflow to the end of the list. */
export function addRun(
  workflows: readonly WorkflowState[],
  run: Run,
  forgotten?: string,
): { workflows: WorkflowState[]; isNewFlake: boolean } {
  const { others, known } = extractWorkflow(workflows, run);
  const flake = detectFlake(known?.runs ?? [], summarizeRun(run, forgotten));
  const runs = insertRun(flake.runs, flake.run);
  const [newer, older] = !known || runs[0] === flake.run ? [run, known] : [known, run];
  // A watch's first poll reports runs that may be long past.
  const heardAt = run.isBaseline ? getRunTime(run) : run.acceptedAt;
  const updated: WorkflowState = {
    runs,
    heardAt: known && known.heardAt > heardAt ? known.heardAt : heardAt,
    flakes: flake.isNewFlake ? addFlakes(known?.flakes, { count: 1, lastAt: getRunTime(run) }) : known?.flakes,
    ...mergeRefs(newer, older),
  };
  return { workflows: [...others, updated], isNewFlake: flake.isNewFlake };
}

/** Adds the workflows of a repository that is merged into this one. */
export function mergeWorkflowLists(
  target: readonly WorkflowState[],
  source: readonly WorkflowState[],
): readonly WorkflowState[] {
  return source.reduce((workflows, added) => {
    const { others, known } = extractWorkflow(workflows, added);
    return [...others, known ? mergeWorkflows(known, added) : added];
  }, target);
}

/** Drops the workflows that reported longest ago, green ones before red ones, but never the one that reported last. */
export function limitWorkflows(workflows: readonly WorkflowState[]): WorkflowState[] {
  const getBytes = (workflow: WorkflowState): number => Buffer.byteLength(JSON.stringify(workflow));
  const kept = new Set(workflows);
  let bytes = workflows.reduce((total, workflow) => total + getBytes(workflow), 0);

  const earlier = workflows.slice(0, -1);
  for (const verdict of ['success', 'failure']) {
    for (const workflow of earlier) {
      if (kept.size <= LIMITS.workflowsPerRepo && bytes <= MAX_WORKFLOWS_BYTES) return [...kept];
      if (workflow.runs[0].status === verdict && kept.delete(workflow)) bytes -= getBytes(workflow);
    }
  }
  return [...kept];
}

/** A reference with both an id and a name can match two states, which are then merged. */
function extractWorkflow(
  workflows: readonly WorkflowState[],
  ref: WorkflowRef,
): { others: WorkflowState[]; known?: WorkflowState } {
  const matches =
    ref.workflowId === undefined
      ? [findWorkflow(workflows, ref)].filter((workflow) => workflow !== undefined)
      : workflows.filter((workflow) => isSameWorkflow(workflow, ref));
  return {
    others: workflows.filter((workflow) => !matches.includes(workflow)),
    known: matches.length > 0 ? matches.reduce(mergeWorkflows) : undefined,
  };
}

function mergeWorkflows(a: WorkflowState, b: WorkflowState): WorkflowState {
  return {
    runs: b.runs.reduceRight<RecentRuns>((runs, run) => insertRun(runs, run), a.runs),
    heardAt: a.heardAt > b.heardAt ? a.heardAt : b.heardAt,
    flakes: b.flakes ? addFlakes(a.flakes, b.flakes) : a.flakes,
    ...(isOlder(b.runs[0], a.runs[0]) ? mergeRefs(a, b) : mergeRefs(b, a)),
  };
}

function mergeRefs(newer: WorkflowRef, older: WorkflowRef | undefined): WorkflowRef {
  return {
    source: newer.source,
    workflowId: newer.workflowId ?? older?.workflowId,
    workflowName: newer.workflowName ?? older?.workflowName,
  };
}

function addFlakes(known: Flakes | undefined, added: Flakes): Flakes {
  if (!known) return added;
  return { count: known.count + added.count, lastAt: known.lastAt > added.lastAt ? known.lastAt : added.lastAt };
}
