import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { normalizeKey } from '../text/normalize-key';

export const SOURCES = {
  githubActions: 'github-actions',
  gitlabCi: 'gitlab-ci',
  giteaActions: 'gitea-actions',
  forgejoActions: 'forgejo-actions',
  buildkite: 'buildkite',
  circleci: 'circleci',
  jenkins: 'jenkins',
  cdevents: 'cdevents',
  unnamed: 'custom',
} as const;

const KNOWN_SOURCES = new Map<string, string>(Object.values(SOURCES).map((source) => [normalizeKey(source), source]));

/** Returns the usual spelling of a known source, and the default for none. */
export function normalizeSource(source: string | undefined): string {
  return source ? (KNOWN_SOURCES.get(normalizeKey(source)) ?? source) : SOURCES.unnamed;
}

/** The CI systems that are part of the server which hosts the repository. */
export const FORGE_SOURCES: ReadonlySet<string> = new Set([
  SOURCES.githubActions,
  SOURCES.gitlabCi,
  SOURCES.giteaActions,
  SOURCES.forgejoActions,
]);

/** These count as the default branch if the real one is unknown. */
export const USUAL_DEFAULT_BRANCHES: readonly string[] = ['main', 'master'];

/** GitHub files a run under a placeholder workflow with this path if it cannot start any real one. */
export const PLACEHOLDER_WORKFLOW = 'BuildFailed';

/** If a forge runs its own CI, a run's URL starts with the repository's URL. */
export function getForgeRepoUrl(runUrl: string | null | undefined): string | undefined {
  return /^(.+?)\/(?:actions\/runs|-\/pipelines)\/\d/.exec(runUrl ?? '')?.[1];
}

/** Returns the server that a run's link names, for the sources whose links always lead to their own server. */
export function getOriginFromRunUrl(source: string, runUrl: string | undefined): string | undefined {
  if (!runUrl || !URL.canParse(runUrl)) return undefined;
  // Several Jenkins controllers often share one host name.
  if (source === SOURCES.jenkins) return /^\w+:\/\/(.+?)\/(?:job|view)\//.exec(runUrl)?.[1]?.toLowerCase();
  return FORGE_SOURCES.has(source) && getForgeRepoUrl(runUrl) ? new URL(runUrl).hostname : undefined;
}

export const verdictSchema = z.enum(['failure', 'success']);
export type Verdict = z.infer<typeof verdictSchema>;

// zod counts UTF-16 units, and a character can take two.
export const runTextSchema = z
  .string()
  .min(1)
  .max(2 * LIMITS.nameCharacters);
export const runLinkSchema = z.string().max(LIMITS.urlCharacters);

export const failedJobSchema = z.object({
  name: runTextSchema,
  steps: z.array(runTextSchema).max(LIMITS.stepsPerJob).describe('The steps that failed'),
  url: runLinkSchema.optional(),
  reason: runTextSchema.optional().describe("GitLab's `failure_reason`, unless it only says that the script failed"),
});
export type FailedJob = z.infer<typeof failedJobSchema>;

/** What a producer said about one finished run. */
export const runDetailsSchema = z.object({
  source: runTextSchema,
  workflowId: runTextSchema.optional(),
  workflowName: runTextSchema.optional(),
  runId: runTextSchema.optional(),
  runAttempt: z.int().min(1),
  runNumber: z.int().min(0).optional(),
  runUrl: runLinkSchema.optional(),
  message: z
    .string()
    .max(2 * LIMITS.messageCharacters)
    .optional(),
  branch: runTextSchema.optional(),
  commit: runTextSchema.optional(),
  finishedAt: timestampSchema.optional(),
  failedJobs: z.array(failedJobSchema).max(LIMITS.failedJobs).optional(),
});
export type RunDetails = z.infer<typeof runDetailsSchema>;

/** Returns GitLab's `failure_reason` if it says more than that the job's own script failed. */
export function toFailureReason(reason: string | null | undefined): string | undefined {
  return reason && /^(?!script_failure$|unknown_failure$)\w{1,100}$/.test(reason) ? reason : undefined;
}
