/** The JSON documents that the tickets service stores. Times are ISO 8601 strings unless a comment says otherwise. */
import {
  categorySchema,
  prioritySchema,
  ticketChangeTypeSchema,
  ticketStatusSchema,
  verdictSchema,
} from '@crowsnest/contracts';
import * as z from 'zod';
import { storedSignatureSchema } from './cause-documents';

const workflowRefSchema = z.object({
  source: z.string(),
  workflowId: z.string().optional(),
  workflowName: z.string().optional(),
  /** The server or project within which the id and the name are unique. If absent, it matches any. */
  origin: z.string().optional(),
});
export type WorkflowRef = z.infer<typeof workflowRefSchema>;

const runSummarySchema = z.object({
  status: verdictSchema,
  runId: z.string().optional(),
  runAttempt: z.number(),
  runNumber: z.number().optional(),
  runUrl: z.string().optional(),
  branch: z.string().optional(),
  commit: z.string().optional(),
  commitAuthor: z.string().optional(),
  actor: z.string().optional(),
  startedAfter: z.string().optional(),
  /** When the run finished or, if its producer did not say, when it was accepted. */
  at: z.string(),
  /** Set on a dismissed failure, which keeps no ticket open: the time of the resolution, or `ignored`. */
  forgotten: z.string().optional(),
  /** Set on a failure that was followed by a pass on the same commit. */
  isFlake: z.boolean().optional(),
  /** The time at which that flake was counted. The failures of one flake share it. */
  flakeAt: z.string().optional(),
  /** Set if that flake was taken back, because a cause or the infrastructure explains the failure. */
  isFlakeRetracted: z.boolean().optional(),
  /** Set if a person moved the workflow's red period to the cause with this signature or, with null, out of any. */
  movedTo: z.string().nullable().optional(),
  /** True if the failure came after that move. */
  isMoveInherited: z.boolean().optional(),
  /** A failure's jobs, except those that a run which is no longer kept has cleared. If absent, they are unknown. */
  failedJobs: z.array(z.string()).optional(),
  /** What the run says about its other jobs. `passed` holds hashes of their names, concatenated. */
  jobs: z
    .object({
      passed: z.string(),
      skipped: z.array(z.string()),
      isComplete: z.boolean(),
      identifiesPipeline: z.boolean().optional(),
    })
    .optional(),
  /** True for a plain event, which may have been sent by one part of a run that had not finished. */
  isPlain: z.boolean().optional(),
  /** True if the branch and the run id come from a job's OIDC token. */
  isVerified: z.boolean().optional(),
  isAttemptUnknown: z.boolean().optional(),
  parentRunId: z.string().optional(),
  /** Set on a pass that left the workflow red because of a failure that is no longer kept. */
  isStillRed: z.boolean().optional(),
  /** Set on a failure if the runs before it were never read. */
  isStartUnknown: z.boolean().optional(),
});
/** What a workflow's state keeps of one run. */
export type RunSummary = z.infer<typeof runSummarySchema>;

/**
 * When a run finished in epoch seconds, 1 if it failed, its number or id, its attempt, and its link. It is a tuple
 * because every run writes its repository's whole state again, and DynamoDB charges by size.
 */
const runResultSchema = z.tuple([
  z.number(),
  z.literal([0, 1]),
  z.string().nullable(),
  z.number(),
  z.string().optional(),
]);
export type RunResultTuple = z.infer<typeof runResultSchema>;

const workflowStateSchema = workflowRefSchema.extend({
  /** Newest first. */
  runs: z.tuple([runSummarySchema], runSummarySchema),
  /** The latest results without gaps, newest first. They are only shown, and decide nothing. */
  results: z.array(runResultSchema).optional(),
  /** When a run of this workflow was last accepted. */
  heardAt: z.string(),
  /** `earlier` has the times of the few flakes before the last, newest first, in case that is taken back. */
  flakes: z.object({ count: z.number(), lastAt: z.string(), earlier: z.array(z.string()).optional() }).optional(),
  repoUrl: z.string().optional(),
  /** The workflow's branch, if its runs count only for as long as that is the default branch. */
  defaultBranch: z.string().optional(),
  /** When it became known that the workflow will not run again. A later run starts it afresh. */
  retiredAt: z.string().optional(),
});
export type WorkflowState = z.infer<typeof workflowStateSchema>;

const workflowListSchema = z.object({
  source: z.string(),
  origin: z.string().optional(),
  activeIds: z.array(z.string()),
  retiredIds: z.array(z.string()),
  isComplete: z.boolean(),
  acceptedAt: z.string(),
});
export type StoredWorkflowList = z.infer<typeof workflowListSchema>;

const missedRunSchema = z.object({
  key: z.string(),
  dueAt: z.string(),
  /** When the missed run was dismissed by a resolution. */
  forgotten: z.string().optional(),
});
export type MissedRun = z.infer<typeof missedRunSchema>;

/** A repository's name, a source and a workflow's name. */
export const flakeKeySchema = z.tuple([z.string(), z.string(), z.string().nullable()]);

export const tallySchema = z.object({
  runs: z.number(),
  failures: z.number(),
  episodes: z.number(),
  /** The number of recoveries by their duration in seconds, rounded. A recovery that was undone counts as -1. */
  recoveries: z.record(z.string(), z.number()).optional(),
  /** The number of flakes by `flakeKeySchema` as JSON. */
  flakes: z.record(z.string(), z.number()).optional(),
});
/** The counts of one UTC day, by the runs' own times. */
export type Tally = z.infer<typeof tallySchema>;

export const rollUpTeamSchema = z.object({ name: z.string() });
export type RollUpTeam = z.infer<typeof rollUpTeamSchema>;

const talliesSchema = z.record(z.string(), tallySchema);
/** Tallies by date. */
export type Tallies = z.infer<typeof talliesSchema>;

const knownDiagnosisSchema = z.object({
  id: z.string(),
  /** The sequence number of its event. */
  sequence: z.number(),
  receivedAt: z.string(),
  /** The name that its run gave, from which its id was made. */
  repo: z.string(),
  /** The most telling first. */
  jobs: z.array(
    z.object({
      job: z.string().nullable(),
      headline: z.string(),
      category: categorySchema,
      signature: z.string().optional(),
    }),
  ),
  note: z.string().nullable(),
});
export type KnownDiagnosis = z.infer<typeof knownDiagnosisSchema>;

const causeLinkSchema = z.object({
  causeId: z.string(),
  signature: z.string(),
  /** The sequence number of the cause's event. */
  sequence: z.number(),
  firstFailedAt: z.string(),
  lastFailedAt: z.string(),
});
/** Says that a repository's failures with this signature, in this period, belong to a cause. */
export type CauseLink = z.infer<typeof causeLinkSchema>;

export const knownCauseSchema = z.object({
  id: z.string(),
  sequence: z.number(),
  title: z.string(),
  signature: z.string(),
  status: ticketStatusSchema,
});
/** The tickets service's copy of a cause. */
export type KnownCause = z.infer<typeof knownCauseSchema>;

/** A repository's state. `Repo` in the tickets service groups these fields and explains them. */
export const storedRepoSchema = z.object({
  name: z.string(),
  namedAt: z.string(),
  aliases: z.array(z.string()).readonly(),
  mergedInto: z.string().optional(),
  workflows: z.array(workflowStateSchema).readonly(),
  workflowList: workflowListSchema.optional(),
  silences: z.array(missedRunSchema).readonly().default([]),
  latestFailure: workflowRefSchema.extend({ at: z.string() }).optional(),
  diagnoses: z.array(knownDiagnosisSchema).readonly().optional(),
  causeLinks: z.array(causeLinkSchema).readonly().optional(),
  resolvedAt: z.string().optional(),
  isHeldOpen: z.boolean().optional(),
  retiredAt: z.string().optional(),
  retirement: z.object({ at: z.string(), earlierResolvedAt: z.string().optional() }).optional(),
  retiredHost: z.object({ host: z.string(), at: z.string() }).optional(),
  confirmedAt: z.string().optional(),
  answered: z.number().optional(),
  memory: z.object({
    recent: z.string(),
    recentSince: z.number(),
    pages: z.number(),
    highestRunId: z.number(),
    highestSealedRunId: z.number(),
    bequests: z
      .array(z.object({ id: z.string(), pages: z.number(), until: z.number(), onlyByName: z.boolean() }))
      .readonly(),
    firstOrigins: z
      .array(z.object({ source: z.string(), origin: z.string() }))
      .readonly()
      .optional(),
  }),
  brokenSince: z.string().optional(),
  lastRecovery: z.object({ brokenSince: z.string(), at: z.string() }).optional(),
  hasNeverHadTeam: z.boolean().optional(),
  tallies: talliesSchema.default({}),
  timerAt: z.string().optional(),
  ticketVersion: z.number().optional(),
  mergeTargetVersion: z.number().optional(),
});
export type StoredRepo = z.infer<typeof storedRepoSchema>;

export const storedEpisodeSchema = z.object({
  number: z.number(),
  openedAt: z.string(),
  resolvedAt: z.string().nullable(),
  resolvedBy: z.string().nullable(),
  failures: z.number(),
});

const failedJobSchema = z.object({
  name: z.string(),
  steps: z.array(z.string()),
  url: z.string().optional(),
  reason: z.string().optional(),
});

const shownDiagnosisSchema = z.object({
  id: z.string(),
  headline: z.string(),
  category: categorySchema,
  causeId: z.string().nullable(),
});

/** The fields of a ticket that have no attribute of their own. */
export const ticketDetailsSchema = z.object({
  failedJobs: z.array(failedJobSchema),
  team: z.string().nullable(),
  assignee: z.string().nullable(),
  snoozedUntil: z.string().nullable(),
  episode: storedEpisodeSchema.nullable(),
  redWorkflows: z.array(
    z.object({
      source: z.string(),
      workflowId: z.string().nullable(),
      workflowName: z.string().nullable(),
      branch: z.string().nullable(),
      runUrl: z.string().nullable(),
      lastGreenCommit: z.string().nullable(),
      isFlaky: z.boolean(),
      redSince: z.string(),
      firstRedCommit: z.string().nullable(),
      firstRedCommitAuthor: z.string().optional(),
      firstRedActor: z.string().optional(),
      isSilent: z.boolean(),
      origin: z.string().optional(),
      repoUrl: z.string().optional(),
      isStartUnknown: z.boolean().optional(),
      redJobs: z.array(z.string()).optional(),
      note: z.string().optional(),
      diagnosis: shownDiagnosisSchema.optional(),
      causeId: z.string().optional(),
    }),
  ),
  redWorkflowCount: z.number(),
  redSince: z.string().nullable(),
  passingSince: z.string().nullable(),
  discussion: z.object({ repo: z.string(), number: z.number() }).nullable(),
  repoUrl: z.string().nullable(),
  failureId: z.string().nullable().default(null),
  diagnosis: shownDiagnosisSchema.nullable().default(null),
  diagnosisNote: z.string().nullable().default(null),
  signatures: z.array(storedSignatureSchema).default([]),
});
export type TicketDetails = z.infer<typeof ticketDetailsSchema>;

const runDetailsSchema = workflowRefSchema.extend({
  runId: z.string().optional(),
  runAttempt: z.number(),
  runNumber: z.number().optional(),
  runUrl: z.string().optional(),
  message: z.string().optional(),
  branch: z.string().optional(),
  commit: z.string().optional(),
  finishedAt: z.string().optional(),
  failedJobs: z.array(failedJobSchema).optional(),
});

/** Oldest first. `HistoryEntry` in `contracts` explains the fields. */
export const historyPageSchema = z.array(
  z.object({
    version: z.number(),
    type: ticketChangeTypeSchema,
    at: z.string(),
    actor: z.string().nullable(),
    via: z.string(),
    episode: z.number().optional(),
    run: runDetailsSchema.optional(),
    pass: runDetailsSchema.optional(),
    reason: z.enum(['passing', 'retired']).optional(),
    turn: z.enum(['broke', 'fixed']).optional(),
    unfixed: z
      .object({
        reason: z.enum(['resolved', 'resolvedEarlier', 'ignored', 'removed']),
        by: z.string().nullable(),
        workflows: z.array(z.string()),
      })
      .optional(),
    isQuiet: z.boolean().optional(),
    assignee: z.string().nullable().optional(),
    assigneeId: z.string().optional(),
    answers: z.number().optional(),
    snoozedUntil: z.string().optional(),
    previousRepo: z.string().optional(),
    mergedInto: z.string().optional(),
    causeId: z.string().nullable().optional(),
    traceparent: z.string().optional(),
  }),
);

/** Tallies that were moved out of a repository's state when that reached `version`. */
export const tallyPageSchema = z.object({ version: z.number(), tallies: talliesSchema });
export type TallyPage = z.infer<typeof tallyPageSchema>;

const journalEntrySchema = z.object({
  team: z.string().nullable(),
  tallies: talliesSchema,
  /** True for a repository's earlier counts, which the fleet has already and its first team is to get. */
  isTeamOnly: z.boolean().optional(),
  /** The repository's tally pages up to this version are to be added to `tallies`. */
  pages: z.object({ id: z.string(), version: z.number() }).optional(),
});
/** Counts that have yet to be added to the fleet's roll-ups and to a team's. */
export type JournalEntry = z.infer<typeof journalEntrySchema>;

export const journalSchema = z.array(journalEntrySchema);

export const redTicketSchema = z.object({
  ticketId: z.string(),
  repo: z.string(),
  team: z.string().nullable(),
  redSince: z.string(),
  isStartUnknown: z.boolean().optional(),
});
export type RedTicket = z.infer<typeof redTicketSchema>;

export const failingRepoSchema = z.object({ id: z.string(), name: z.string(), isTicketRed: z.boolean() });
/** A repository that is red, or that would be but for a resolution or the policy. */
export type FailingRepo = z.infer<typeof failingRepoSchema>;

export const timerSchema = z.object({ id: z.string(), dueAt: z.string(), repoVersion: z.number().optional() });
/** A time at which the repository `id` has to be looked at again. It was set when that reached `repoVersion`. */
export type Timer = z.infer<typeof timerSchema>;

export const storedRuleSchema = z.object({
  repo: z.string(),
  updatedAt: z.string(),
  updatedBy: z.string(),
  autoResolve: z.boolean().optional(),
  trackJobs: z.boolean().optional(),
  readLogs: z.boolean().optional(),
  testArtifacts: z.array(z.string()).optional(),
  allowReruns: z.boolean().optional(),
  team: z.string().nullable().optional(),
  priority: prioritySchema.optional(),
  ignoreWorkflows: z.array(z.string()).optional(),
  expectRuns: z.array(z.object({ workflow: z.string(), within: z.string() })).optional(),
  /** Since when the rule has expected each workflow that it names, by the workflow's lower-cased name. */
  expectedSince: z.record(z.string(), z.string()).optional(),
  /** Who last changed `ignoreWorkflows`. If absent, it was `updatedBy`. */
  ignoredBy: z.string().optional(),
});
export type StoredRule = z.infer<typeof storedRuleSchema>;

/** The rule that changed last, with a hash of its new content unless it was deleted. It is null in format 1. */
export const rulesVersionSchema = z
  .object({
    scope: z.string(),
    hash: z.string().optional(),
    /** If derived teams have changed instead of a rule: the hash of each by its id, or null if it was deleted. */
    teamHashes: z.record(z.string(), z.string().nullable()).optional(),
  })
  .nullable();
export type LastRuleChange = z.infer<typeof rulesVersionSchema>;

export const storedDerivedTeamSchema = z.object({
  /** The watch's id, `#` and `repoAlias`. */
  id: z.string(),
  repo: z.string(),
  /** The alias for the host's id of the repository. */
  repoAlias: z.string(),
  team: z.string(),
  source: z.string(),
  watch: z.string(),
});
/** The team that one watch gives to one repository. */
export type StoredDerivedTeam = z.infer<typeof storedDerivedTeamSchema>;

export const sweepSchema = z.object({ scope: z.string(), changedAt: z.string() });
/** A change of the rule for `scope` that has yet to be applied to the existing tickets. */
export type Sweep = z.infer<typeof sweepSchema>;

export const storedBadgeSchema = z.object({
  id: z.string(),
  repo: z.string(),
  team: z.string().nullable(),
  createdAt: z.string(),
  createdBy: z.string(),
});
