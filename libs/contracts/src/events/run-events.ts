import * as z from 'zod';
import { jobResultsSchema } from '../api/jobs';
import { runDetailsSchema, runLinkSchema, runTextSchema, verdictSchema } from '../api/runs';
import { timestampSchema } from '../common/timestamp';
import { traceparentSchema } from '../common/trace';
import { LIMITS } from '../limits';
import { cloudEventSchema } from './cloud-event';

export const repoUpdateSchema = z.object({
  repo: runTextSchema,
  repoId: z
    .object({ host: runTextSchema, id: runTextSchema })
    .optional()
    .describe("The producer's own id, which survives a rename"),
  acceptedAt: timestampSchema,
  via: runTextSchema.describe('The entry point, such as `api`, `kafka`, `watch` or `github-webhook`'),
});
export type RepoUpdate = z.infer<typeof repoUpdateSchema>;

const runPeopleSchema = z.object({
  commitAuthor: runTextSchema.optional().describe('A name, never an address'),
  actor: runTextSchema.optional().describe('Who started the run'),
});

/** A run that a watch's first poll found beside the one that it reports. */
const pastRunSchema = runDetailsSchema
  .pick({ runId: true, runAttempt: true, runNumber: true, commit: true, finishedAt: true })
  .extend({ status: verdictSchema, jobs: jobResultsSchema.optional(), ...runPeopleSchema.shape });
export type PastRun = z.infer<typeof pastRunSchema>;

/** The normalized form of a run, whichever way it was reported. */
export const runSchema = runDetailsSchema.extend({
  ...repoUpdateSchema.shape,
  ...runPeopleSchema.shape,
  commitAuthorEmail: runTextSchema.optional().describe('Only for finding the member to notify'),
  repoUrl: runLinkSchema.optional().describe("The repository's page, if its host is known"),
  status: verdictSchema,
  origin: runTextSchema
    .optional()
    .describe("The server or project within which the run's names and numbers are unique"),
  job: runTextSchema.optional().describe('Set if the report is about this one job of the run'),
  jobs: jobResultsSchema.optional().describe("If absent, the run's verdict stands for all of its jobs"),
  parentRunId: runTextSchema.optional().describe('The run that started this one. The two count as one'),
  followsDefaultBranch: z
    .boolean()
    .optional()
    .describe("True if the workflow's id names the branch, and the run counts only because that is the default branch"),
  history: z
    .array(pastRunSchema)
    .max(LIMITS.historyRuns)
    .optional()
    .describe("The workflow's other runs, oldest first. They count in the statistics, but not on the ticket"),
  isStartUnknown: z
    .boolean()
    .optional()
    .describe('True if no run of `history` passed, and there are earlier runs that were not read'),
  reportId: z.string().min(1).describe('Distinguishes reports that have no run id'),
  isAttemptUnknown: z
    .boolean()
    .optional()
    .describe('True if the producer does not number attempts, so that `finishedAt` distinguishes them'),
  startedAfter: timestampSchema
    .optional()
    .describe('The earliest time at which the run can have started. Set by producers whose run numbers can restart'),
  queueId: runTextSchema
    .optional()
    .describe('Distinguishes two runs with the same number. Set by producers whose run numbers can restart'),
  isBaseline: z
    .boolean()
    .optional()
    .describe("True if the run was found by a watch's first poll, which sends no notifications"),
  isVerified: z
    .boolean()
    .optional()
    .describe("True if the repository, branch, commit and run id come from a job's OIDC token"),
  reportedBy: runTextSchema.optional().describe('The login of the user, if a token was used'),
  traceparent: traceparentSchema,
  allowedRepos: z
    .array(runTextSchema)
    .optional()
    .describe('The repository patterns of the token. The run cannot change a ticket outside them'),
});
export type Run = z.infer<typeof runSchema>;

/** A plain event may come from one job of a run that is still going. A webhook or a watch speaks for the whole run. */
export function isPlainEvent({ via, isAttemptUnknown }: Run): boolean {
  // A CDEvent on the topic is the only other kind of run that comes this way.
  return (via === 'api' || via === 'kafka') && !isAttemptUnknown;
}

export const workflowListSchema = repoUpdateSchema.extend({
  source: runTextSchema,
  activeIds: z.array(runTextSchema),
  retiredIds: z.array(runTextSchema).describe('Deleted, or disabled by a person'),
  isComplete: z.boolean().describe('If true, a workflow in neither list has been deleted'),
});
export type WorkflowList = z.infer<typeof workflowListSchema>;

export const retiredWorkflowsSchema = repoUpdateSchema.extend({
  branch: runTextSchema.optional().describe('A branch that was deleted'),
  workflow: z.object({ source: runTextSchema, workflowId: runTextSchema, origin: runTextSchema.optional() }).optional(),
});
export type RetiredWorkflows = z.infer<typeof retiredWorkflowsSchema>;

const polledWorkflowsSchema = repoUpdateSchema.extend({
  source: runTextSchema,
  redIds: z.array(runTextSchema).describe('The workflows that the host shows as red'),
  unfinishedRunIds: z.array(runTextSchema),
});
export type PolledWorkflows = z.infer<typeof polledWorkflowsSchema>;

const teamUpdateSchema = repoUpdateSchema.required({ repoId: true }).extend({
  watch: z.object({ id: z.uuid(), target: runTextSchema }),
  derived: z
    .object({ team: runTextSchema, source: runTextSchema })
    .nullable()
    .describe('Null if the watch gives it none'),
});
export type TeamUpdate = z.infer<typeof teamUpdateSchema>;

export const RUN_FINISHED = 'crowsnest.run.finished.v1';
/** The repository was archived or deleted at its host. */
export const REPO_RETIRED = 'crowsnest.repository.retired.v1';
/** The repository has this name at its host, and is not archived. */
export const REPO_CONFIRMED = 'crowsnest.repository.confirmed.v1';
/** A watch has looked up the repository's team. It comes before the runs that the team is to be told about. */
export const REPO_TEAM_DERIVED = 'crowsnest.repository.teamDerived.v1';
/** Lists which of the repository's workflows can still run. */
export const WORKFLOWS_LISTED = 'crowsnest.workflows.listed.v1';
/** The workflows of one branch, or one workflow, will send no more runs that count. */
export const WORKFLOWS_RETIRED = 'crowsnest.workflows.retired.v1';
/** A watch has reported every finished run, so a later pass of these workflows that the host did not send is false. */
export const WORKFLOWS_POLLED = 'crowsnest.workflows.polled.v1';

/** The subject is the lower-cased name of the repository. */
export const runEventSchema = z.discriminatedUnion('type', [
  cloudEventSchema.extend({ type: z.literal(RUN_FINISHED), data: runSchema }),
  cloudEventSchema.extend({ type: z.literal(REPO_RETIRED), data: repoUpdateSchema }),
  cloudEventSchema.extend({ type: z.literal(REPO_CONFIRMED), data: repoUpdateSchema }),
  cloudEventSchema.extend({ type: z.literal(WORKFLOWS_LISTED), data: workflowListSchema }),
  cloudEventSchema.extend({ type: z.literal(WORKFLOWS_RETIRED), data: retiredWorkflowsSchema }),
  cloudEventSchema.extend({ type: z.literal(WORKFLOWS_POLLED), data: polledWorkflowsSchema }),
  cloudEventSchema.extend({ type: z.literal(REPO_TEAM_DERIVED), data: teamUpdateSchema }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;
