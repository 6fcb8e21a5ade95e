import { v5 as nameBasedUuid } from 'uuid';
import { normalizeKey } from '../text/normalize-key';
import { FORGE_SOURCES } from './runs';

/** Never change this, or how an id is made: the ids are stored. */
const NAMESPACE = '5f0c1f4e-7a53-4c0b-9d57-2f6b1b8e9a34';

export interface RunIdentity {
  readonly repo: string;
  readonly source: string;
  readonly runId: string;
  readonly runAttempt: number;
  readonly workflowName?: string;
}

/**
 * Every service derives the same id for a failure, so a log may arrive before its run or after it. Where each
 * workflow numbers its own runs, the id has a second part for the workflow's name.
 */
export function getFailureId({ repo, source, runId, runAttempt, workflowName }: RunIdentity): string {
  const id = nameBasedUuid(JSON.stringify([repo.toLowerCase(), normalizeKey(source), runId, runAttempt]), NAMESPACE);
  if (workflowName === undefined || FORGE_SOURCES.has(source)) return id;
  return `${id}_${nameBasedUuid(JSON.stringify(workflowName.toLowerCase()), NAMESPACE).slice(0, 8)}`;
}

/** Returns the ids under which a failure's diagnosis may be, the better one first. An upload need not name its workflow. */
export function getDiagnosisIds(failureId: string): string[] {
  const [id = failureId, workflow] = failureId.split('_');
  return workflow ? [failureId, id] : [id];
}
