/** Finds the workflow that a run belongs to. */
import { hash } from 'node:crypto';
import { FORGE_SOURCES, getOriginFromRunUrl, SOURCES, type Run } from '@crowsnest/contracts';
import type { WorkflowRef, WorkflowState } from '@crowsnest/entities';

/** A run, a workflow's state or a bare reference. */
type Subject = WorkflowRef & Partial<Pick<Run, 'runId' | 'runUrl' | 'branch'> & Pick<WorkflowState, 'runs'>>;

/** Their runners set GitHub's variables, so a report from inside a job may call itself `github-actions`. */
const GITHUB_LOOKALIKES = new Set<string>([SOURCES.giteaActions, SOURCES.forgejoActions]);

export function toWorkflowRef({ source, workflowId, workflowName, origin }: WorkflowRef): WorkflowRef {
  return { source, workflowId, workflowName, origin };
}

/** A short key for the API, however long the names are. */
export function getWorkflowKey({ source, workflowId, workflowName, origin }: WorkflowRef): string {
  return hash('sha256', JSON.stringify([source, workflowId, workflowName, origin])).slice(0, 20);
}

/** Compares ids if both workflows have one, and names otherwise. */
export function isSameWorkflow(a: Subject, b: Subject): boolean {
  const haveIds = a.workflowId !== undefined && b.workflowId !== undefined;
  const isSameIdOrName = haveIds
    ? a.workflowId === b.workflowId
    : a.workflowName === b.workflowName && (a.workflowName !== undefined || a.workflowId === b.workflowId);
  return (isSameIdOrName || (!haveIds && shareRun(a, b))) && isSameSystem(a, b);
}

/** If several match, the one that agrees with the most details is chosen. */
export function findWorkflow(workflows: readonly WorkflowState[], ref: Subject): WorkflowState | undefined {
  const matches = workflows.filter((workflow) => isSameWorkflow(workflow, ref));
  if (matches.length < 2) return matches[0];
  const getScore = ({ workflowId, origin, runs }: WorkflowState): number =>
    4 * Number(workflowId === ref.workflowId) +
    2 * Number(origin === ref.origin) +
    Number(runs[0].branch === ref.branch);
  return matches.reduce((best, workflow) => (getScore(workflow) > getScore(best) ? workflow : best));
}

/** Returns the best match first. A reference with an id also brings in the states that are known only by name. */
export function findAllMatches(workflows: readonly WorkflowState[], ref: Subject): WorkflowState[] {
  const best = findWorkflow(workflows, ref);
  if (!best) return [];
  if (ref.workflowId === undefined) return [best];
  const isMatch = (other: WorkflowState): boolean =>
    (isSameWorkflow(other, ref) && isSameSystem(other, best)) || (shareRun(other, best) && isSameWorkflow(other, best));
  return [best, ...workflows.filter((other) => other !== best && isMatch(other))];
}

export function mergeRefs(newer: WorkflowRef, older: WorkflowRef | undefined): WorkflowRef {
  const source =
    older && GITHUB_LOOKALIKES.has(older.source) && newer.source === SOURCES.githubActions
      ? older.source
      : newer.source;
  // Forgejo's webhook knows only the workflow's file, and a report from inside a job may know only its name.
  const isFileName = source === SOURCES.forgejoActions && newer.workflowName === newer.workflowId;
  return {
    source,
    workflowId: newer.workflowId ?? older?.workflowId,
    workflowName: (isFileName ? older?.workflowName : undefined) ?? newer.workflowName ?? older?.workflowName,
    origin: newer.origin ?? older?.origin,
  };
}

/** Tests whether the workflow belongs to a repository of the same name on a different server. */
export function isOnOtherHost({ source, origin }: WorkflowRef, host: string | undefined): boolean {
  return FORGE_SOURCES.has(source) && origin !== undefined && host !== undefined && origin !== host;
}

/** Compares sources and origins. An unknown origin matches any, unless the links lead to different servers. */
export function isSameSystem(a: Subject, b: Subject): boolean {
  const areKnown = a.origin !== undefined && b.origin !== undefined;
  if (a.source.toLowerCase() === b.source.toLowerCase()) {
    if (areKnown || a.origin === b.origin) return a.origin === b.origin;
    const linkA = getLinkedOrigin(a);
    const linkB = getLinkedOrigin(b);
    return linkA === undefined || linkB === undefined || linkA === linkB;
  }
  const areLookalikes = [a, b].every(({ source }) => source === SOURCES.githubActions || GITHUB_LOOKALIKES.has(source));
  const origin = areLookalikes ? (a.origin ?? getLinkedOrigin(a)) : undefined;
  return origin !== undefined && origin === (b.origin ?? getLinkedOrigin(b));
}

function getLinkedOrigin({ source, runUrl, runs }: Subject): string | undefined {
  return getOriginFromRunUrl(source, runs ? runs[0].runUrl : runUrl);
}

/** On Gitea and Forgejo, the webhook and the job's environment can name one workflow differently. */
function shareRun(a: Subject, b: Subject): boolean {
  if (!GITHUB_LOOKALIKES.has(a.source) && !GITHUB_LOOKALIKES.has(b.source)) return false;
  if (a.workflowId === undefined && b.workflowId === undefined) return false;
  const getRunIds = (subject: Subject): string[] => (subject.runs ?? [subject]).flatMap(({ runId }) => runId ?? []);
  return getRunIds(a).some((runId) => getRunIds(b).includes(runId));
}
