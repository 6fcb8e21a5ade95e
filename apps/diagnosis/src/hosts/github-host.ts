import { DIAGNOSIS_LIMITS, GITHUB_REPO_NAME, isRepoAllowed, LIMITS, parseWebUrl, truncate } from '@crowsnest/contracts';
import { GithubUnavailableError, type GithubClient } from '@crowsnest/github';
import { errorMessage } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';
import { z } from 'zod';
import type { FailedHostJob } from '../domain/fetch-task';
import { HostError, type CiHost, type HostRun, type ReportFile, type RerunOutcome } from './ci-host';
import type { GithubBudget } from './github-budget';
import { callHost, streamFromHost } from './host-errors';

const GITHUB = { name: 'GitHub', tokenAdvice: 'GITHUB_TOKEN needs read access to Actions.' };
const MAX_PAGES = LIMITS.jobsPerRun / 100;
const MAX_ARTIFACTS = 10;

const text = z.string().nullish();
const stepSchema = z.object({ name: z.string(), conclusion: text });
const jobSchema = stepSchema.extend({
  id: z.int(),
  html_url: text,
  completed_at: text,
  steps: z.array(stepSchema).nullish(),
});
const jobsSchema = z.object({ jobs: z.array(jobSchema) }).transform(({ jobs }) => jobs);
const annotationsSchema = z.array(
  z.object({ annotation_level: text, message: text, path: text, start_line: z.int().nullish() }),
);
const artifactsSchema = z
  .object({
    artifacts: z.array(
      z.object({
        id: z.int(),
        name: z.string(),
        size_in_bytes: z.int(),
        expired: z.boolean().nullish(),
        created_at: text,
      }),
    ),
  })
  .transform(({ artifacts }) => artifacts);

export class GithubHost implements CiHost {
  constructor(
    private readonly github: GithubClient,
    private readonly budget: GithubBudget,
    private readonly now: () => Date,
  ) {}

  async listFailedJobs(run: HostRun): Promise<FailedHostJob[]> {
    const path = `${getRepoPath(run)}/actions/runs/${run.runId}/attempts/${run.runAttempt}/jobs`;
    const jobs = await this.listAll("the run's jobs", path, jobsSchema);
    // Ingest has worked out which jobs really failed. That includes those that timed out, which show as cancelled.
    const reported = jobs.filter(
      ({ name, conclusion }) =>
        conclusion && conclusion !== 'success' && run.failedJobs.some((failed) => failed.name === toJobName(name)),
    );
    return (reported.length > 0 && !run.isPlain ? reported : jobs.filter(hasFailed))
      .sort((a, b) => (a.completed_at ?? '').localeCompare(b.completed_at ?? ''))
      .map(({ id, name, html_url, steps }) => ({
        id: String(id),
        name: toJobName(name),
        url: parseWebUrl(html_url ?? ''),
        failedStep: steps?.find(hasFailed)?.name,
      }));
  }

  openLog(run: HostRun, job: FailedHostJob): Promise<AsyncIterable<Uint8Array>> {
    return this.download('the log', `${getRepoPath(run)}/actions/jobs/${job.id}/logs`);
  }

  /** A job is also a check run, with the same id. */
  async listAnnotations(run: HostRun, job: FailedHostJob): Promise<string[]> {
    const annotations = await this.listAll(
      'the annotations',
      `${getRepoPath(run)}/check-runs/${job.id}/annotations`,
      annotationsSchema,
      1,
    );
    return annotations
      .filter(({ annotation_level }) => annotation_level === 'failure')
      .map(({ message, path, start_line }) =>
        // The path `.github` stands for no file at all.
        path && path !== '.github' ? `${path}:${start_line ?? 1}: error: ${message ?? ''}` : (message ?? ''),
      );
  }

  /** All attempts of a run share its artifacts, so the newest of each name that existed at the attempt's end is taken. */
  async listReports(run: HostRun, patterns: readonly string[]): Promise<ReportFile[]> {
    if (patterns.length === 0) return [];
    const path = `${getRepoPath(run)}/actions`;
    const artifacts = (
      await this.listAll("the run's artifacts", `${path}/runs/${run.runId}/artifacts`, artifactsSchema)
    )
      .filter(({ name, expired }) => !expired && isRepoAllowed(patterns, name))
      .filter(({ created_at }) => !(Date.parse(created_at ?? '') > Date.parse(run.finishedAt ?? '')))
      .sort((a, b) => b.id - a.id);
    return uniqBy(artifacts, ({ name }) => name)
      .slice(0, MAX_ARTIFACTS)
      .map(({ id, name, size_in_bytes }) => ({
        artifact: toJobName(name),
        open: async () => {
          if (size_in_bytes > DIAGNOSIS_LIMITS.reportBytes)
            throw new HostError('The artifact is over the size limit for test reports.', false);
          return this.download('the artifact', `${path}/artifacts/${id}/zip`);
        },
      }));
  }

  async rerun(repo: string, runId: string): Promise<RerunOutcome> {
    try {
      await this.github.post(`${getRepoPath({ repo })}/actions/runs/${runId}/rerun-failed-jobs`);
      return { status: 'started', reason: null };
    } catch (error) {
      const reason = `${errorMessage(error).replace(/\.$/, '')}.`;
      if (error instanceof GithubUnavailableError) {
        if (error.retryAfterMs !== undefined) return { status: 'queued', reason, waitMs: error.retryAfterMs };
        return { status: error.status === 401 ? 'refused' : 'unknown', reason };
      }
      const lacksRights = /not accessible|admin rights/i.test(reason);
      return {
        status: 'refused',
        reason: lacksRights ? `${reason} GITHUB_TOKEN needs write access to Actions.` : reason,
      };
    }
  }

  close(): void {
    this.github.close();
  }

  private listAll<Item>(what: string, path: string, schema: z.ZodType<Item[]>, maxPages = MAX_PAGES): Promise<Item[]> {
    return callHost(GITHUB, what, async () => {
      const items: Item[] = [];
      let next: string | undefined = `${path}?per_page=100`;
      for (let page = 0; next && page < maxPages; page++) {
        this.spend();
        const { body, links } = await this.github.get(next);
        items.push(...schema.parse(body));
        next = links.next;
      }
      return items;
    });
  }

  private download(what: string, path: string): Promise<AsyncIterable<Uint8Array>> {
    return streamFromHost(GITHUB, what, () => {
      this.spend();
      return this.github.download(path);
    });
  }

  private spend(): void {
    this.budget.spend(this.github.rateLimit, this.now().getTime());
  }
}

/** The name may come from a payload, and must not send the token to another route. */
function getRepoPath({ repo }: Pick<HostRun, 'repo'>): string {
  if (!GITHUB_REPO_NAME.test(repo) || /(^|\/)\.+(\/|$)/.test(repo))
    throw new HostError(`${repo} is not a name that GitHub allows.`, false);
  return `/repos/${repo}`;
}

function hasFailed({ conclusion }: { conclusion?: string | null }): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

function toJobName(name: string): string {
  return truncate(name.trim().toWellFormed(), LIMITS.jobNameCharacters);
}
