import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  expiryAfter,
  IngestEntities,
  ingestKeys,
  redWorkflowsSchema,
  trackedWorkflowSchema,
  type RedWorkflows,
  type TrackedWorkflow,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { NEW_WORKFLOW } from './tracked-workflow';

/** One workflow and its repository's red workflows, with the versions that were read. */
export interface TrackingState {
  readonly repo: string;
  readonly key: string;
  readonly workflow: TrackedWorkflow;
  readonly red: RedWorkflows;
  readonly versions: { readonly workflow: number; readonly red: number };
}

/** A green workflow is forgotten after this long without a run. A red one never is. */
const KEEP_GREEN_DAYS = 90;

@Injectable()
export class TrackedWorkflowsStore {
  private readonly workflows: DocumentStore<TrackedWorkflow>;
  private readonly redLists: DocumentStore<RedWorkflows>;

  constructor(
    private readonly clock: Clock,
    dynamo: Dynamo,
    { table }: IngestEntities,
  ) {
    this.workflows = new DocumentStore(dynamo, table, trackedWorkflowSchema, { includeExpired: true });
    this.redLists = new DocumentStore(dynamo, table, redWorkflowsSchema);
  }

  async load(repo: string, key: string): Promise<TrackingState> {
    const [workflow, red] = await Promise.all([
      this.workflows.get(ingestKeys.trackedWorkflow(repo, key)),
      this.redLists.get(ingestKeys.redWorkflows(repo)),
    ]);
    const versions = { workflow: workflow?.version ?? 0, red: red?.version ?? 0 };
    return { repo, key, workflow: workflow?.value ?? NEW_WORKFLOW, red: red?.value ?? [], versions };
  }

  /** Returns false if another writer was first. */
  save(
    { repo, key, workflow: before, red: redBefore, versions }: TrackingState,
    workflow: TrackedWorkflow,
    red: RedWorkflows,
  ): Promise<boolean> {
    const expiresAt =
      workflow.redJobs.length > 0 ? undefined : expiryAfter(this.clock.now().toISOString(), KEEP_GREEN_DAYS);
    const writes = [
      this.workflows.put(ingestKeys.trackedWorkflow(repo, key), workflow, {
        expectedVersion: versions.workflow,
        expiresAt,
      }),
    ];
    // The list that was read may be out of date, so it is written whenever the workflow turns red or green.
    const hasTurned = workflow.redJobs.length > 0 !== before.redJobs.length > 0;
    if (hasTurned || !isDeepStrictEqual(red, redBefore)) {
      writes.push(this.redLists.put(ingestKeys.redWorkflows(repo), red, { expectedVersion: versions.red }));
    }
    return this.workflows.commit(...writes);
  }
}
