/** The JSON documents that the ingest service stores. Times are ISO 8601 strings unless a comment says otherwise. */
import { verdictSchema } from '@crowsnest/contracts';
import * as z from 'zod';

export const storedDeadLetterSchema = z.object({
  id: z.string(),
  reason: z.string(),
  consumer: z.string(),
  topic: z.string(),
  partition: z.number(),
  offset: z.string(),
  rejectedAt: z.string(),
  key: z.string().nullable(),
  headers: z.record(z.string(), z.string()),
  value: z.string().nullable(),
  valueEncoding: z.enum(['utf8', 'base64']),
  truncated: z.boolean(),
});

export const deliveryPageSchema = z.array(
  z.object({
    id: z.string(),
    receivedAt: z.string(),
    via: z.string(),
    deliveryId: z.string().nullable(),
    outcome: z.enum(['accepted', 'ignored', 'refused']),
    reason: z.string(),
    accepted: z.number(),
    repos: z.array(z.string()),
    workflowName: z.string().nullable(),
    workflowId: z.string().optional(),
    status: verdictSchema.nullable(),
    runUrl: z.string().nullable(),
  }),
);

export const watchStateSchema = z.object({
  id: z.string(),
  target: z.string(),
  createdAt: z.string(),
  createdBy: z.string(),
  error: z.string().nullable(),
  failingSince: z.string().nullable(),
  lastPolledAt: z.string().nullable(),
  repoCount: z.number(),
  polledCount: z.number().optional(),
  skippedCount: z.number(),
  refusedCount: z.number(),
  refusedRepos: z.array(z.string()).optional(),
  teamFrom: z.array(z.string()).optional(),
  teamError: z.string().optional(),
  /** True once the watch has used its owner's installation of the GitHub App. It then fails without that. */
  requiresApp: z.boolean().optional(),
  /** True if an event has reported that the watch is failing. */
  isAlarmed: z.boolean(),
  /** The sequence number of the watch's last event. */
  announced: z.number(),
});
export type WatchState = z.infer<typeof watchStateSchema>;

const pageStateSchema = z.object({
  etag: z.string().optional(),
  /** When the oldest run on the page was created. */
  oldest: z.string().optional(),
  hasNext: z.boolean(),
});
export type PageState = z.infer<typeof pageStateSchema>;

const knownWorkflowsSchema = z.object({
  etag: z.string().optional(),
  byId: z.record(z.string(), z.object({ name: z.string().optional(), isRetired: z.boolean() })),
  /** If true, a workflow that is not listed has been deleted. */
  isComplete: z.boolean().optional(),
});
export type KnownWorkflows = z.infer<typeof knownWorkflowsSchema>;

const pollStateSchema = z.object({
  /** The name that was last reported to the tickets service. */
  name: z.string().optional(),
  /** Runs that finished before this time were already there at the first poll. */
  watchedSince: z.string(),
  pages: z.array(pageStateSchema),
  /** When the newest run that has been read was created. */
  newest: z.string().optional(),
  /** By run id: the last attempt that was handled, and the day (counted from the epoch) on which that happened. */
  seen: z.record(z.string(), z.tuple([z.number(), z.number()])),
  /** By run id: when each unfinished run was created. */
  unfinished: z.record(z.string(), z.string()),
  /** The latest verdict of each workflow, by the workflow's id in reports. */
  verdicts: z.record(
    z.string(),
    z.object({ number: z.number(), attempt: z.number(), isRed: z.boolean(), githubId: z.string().optional() }),
  ),
  workflows: knownWorkflowsSchema,
  /** The ids of the workflows whose latest verdict may be older than the pages that were read. */
  unsearched: z.union([z.literal('all'), z.array(z.string())]).optional(),
  /** By subject: the number of polls in which its lookup has failed. */
  tries: z.record(z.string(), z.number()).optional(),
});
/** What a watch knows about the runs of one repository. */
export type PollState = z.infer<typeof pollStateSchema>;

const gitlabPollStateSchema = z.object({
  host: z.literal('gitlab'),
  /** The name that was last reported to the tickets service. */
  name: z.string().optional(),
  /** Every change before this time, by GitLab's clock, has been handled. Absent while the project has no pipeline. */
  cursor: z.string().optional(),
  /** The cursor after the first poll. */
  firstCursor: z.string().optional(),
  /** By pipeline id: the `updated_at` that was handled. It is kept while the next poll can list that change again. */
  handled: z.record(z.string(), z.string()),
  /** By pipeline id: the `updated_at` of each pipeline that is still running. */
  unfinished: z.record(z.string(), z.string()),
  /** By the id of a child pipeline: the id of its parent. */
  parents: z.record(z.string(), z.string()),
  /** The latest verdict of each workflow, by its id in reports. `branch` is set for a branch other than the default. */
  verdicts: z.record(
    z.string(),
    z.object({ pipelineId: z.number(), isRed: z.boolean(), branch: z.string().optional() }),
  ),
});
/** What a watch knows about the pipelines of one GitLab project. */
export type GitlabPollState = z.infer<typeof gitlabPollStateSchema>;

/** An archived repository's state is dropped, so that it gets a first poll again if it is unarchived. */
export const watchedRepoSchema = z.union([z.literal('archived'), pollStateSchema, gitlabPollStateSchema]);
export type WatchedRepo = z.infer<typeof watchedRepoSchema>;

export const repoTeamSchema = z.object({
  repo: z.string(),
  repoId: z.object({ host: z.string(), id: z.string() }),
  derived: z.object({ team: z.string(), source: z.string() }).nullable(),
  /** By source: the last answer of each one that costs calls, and the repository's revision at that time. */
  lookups: z.record(z.string(), z.object({ team: z.string().nullable(), revision: z.string(), readAt: z.string() })),
});
/** What a watch knows about the team of one repository. */
export type RepoTeam = z.infer<typeof repoTeamSchema>;

/** A watch that has stored teams. This outlives the watch, until those teams have been withdrawn. */
export const teamWatchSchema = z.object({ id: z.string(), target: z.string() });
export type TeamWatch = z.infer<typeof teamWatchSchema>;

export const quotaUsageSchema = z.object({
  spent: z.number(),
  limit: z.number(),
  /** In epoch milliseconds. */
  endsAt: z.number(),
});
/** What polling has used of GitHub's current rate limit window. */
export type QuotaUsage = z.infer<typeof quotaUsageSchema>;

/** An installation of the GitHub App whose watch has been started, and is not to be started again. */
export const handledInstallationSchema = z.object({ owner: z.string() });
export type HandledInstallation = z.infer<typeof handledInstallationSchema>;

const rankSchema = z.object({ number: z.number(), attempt: z.number() });

const recentRunSchema = rankSchema.extend({
  id: z.string(),
  conclusion: z.string().optional(),
  title: z.string().optional(),
  url: z.string().optional(),
  commit: z.string().optional(),
  commitAuthor: z.string().optional(),
  commitAuthorEmail: z.string().optional(),
  actor: z.string().optional(),
  finishedAt: z.string().optional(),
  /** True if the jobs were needed, but GitHub did not answer. */
  needsJobs: z.boolean().optional(),
});
export type RecentRun = z.infer<typeof recentRunSchema>;

export const trackedWorkflowSchema = z.object({
  /** The jobs that failed and are not known to have passed since, each with its first and its latest failure. */
  redJobs: z.array(rankSchema.extend({ name: z.string() })),
  /** Newest first. */
  passes: z.array(recentRunSchema),
  /** Failed or cancelled runs whose jobs could not be read. */
  unread: z.array(recentRunSchema),
});
/** What decides whether the jobs of a GitHub workflow's passing run have to be read. */
export type TrackedWorkflow = z.infer<typeof trackedWorkflowSchema>;

/** A repository's red workflows, which are checked for whether they can still run. */
export const redWorkflowsSchema = z.array(
  z.object({
    /** The workflow's id in reports. */
    key: z.string(),
    githubId: z.string().optional(),
    /** Set if the state is that of a branch other than the default. */
    branch: z.string().optional(),
  }),
);
export type RedWorkflows = z.infer<typeof redWorkflowsSchema>;
