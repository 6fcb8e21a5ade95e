import { DIAGNOSIS_LIMITS, GITHUB_REPO_NAME, isRepoAllowed, LIMITS, parseWebUrl, truncate } from '@crowsnest/contracts';
import { GithubUnavailableError, type GithubClient, type GithubClients } from '@crowsnest/github';
import { errorMessage } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { FailedHostJob } from '../domain/fetch-task';
import { HostError, type CiHost, type HostRun, type ReportFile, type RerunOutcome } from './ci-host';
import { GithubBudget } from './github-budget';
import { callHost, streamFromHost, type HostInfo } from './host-errors';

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
  private readonly budgets = new WeakMap<GithubClient, GithubBudget>();

  constructor(
    private readonly github: GithubClients,
    private readonly pollingShare: number,
    private readonly now: () => Date,
  ) {}

  async listFailedJobs(run: HostRun): Promise<FailedHostJob[]> {
    const path = `${getRepoPath(run)}/actions/runs/${run.runId}/attempts/${run.runAttempt}/jobs`;
    const jobs = await this.listAll(run, "the run's jobs", path, jobsSchema);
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
    return this.download(run, 'the log', `${getRepoPath(run)}/actions/jobs/${job.id}/logs`);
  }

  /** A job is also a check run, with the same id. */
  async listAnnotations(run: HostRun, job: FailedHostJob): Promise<string[]> {
    const annotations = await this.listAll(
      run,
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
      await this.listAll(run, "the run's artifacts", `${path}/runs/${run.runId}/artifacts`, artifactsSchema)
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
          return this.download(run, 'the artifact', `${path}/artifacts/${id}/zip`);
        },
      }));
  }

  async rerun(repo: string, runId: string): Promise<RerunOutcome> {
    let client: GithubClient | undefined;
    let isSent = false;
    try {
      const path = `${getRepoPath({ repo })}/actions/runs/${runId}/rerun-failed-jobs`;
      client = await this.github.forRepo(repo);
      // If no token can be had, it is certain that nothing was started.
      await client.getToken();
      isSent = true;
      await client.post(path);
      return { status: 'started', reason: null };
    } catch (error) {
      const reason = `${errorMessage(error).replace(/\.$/, '')}.`;
      if (error instanceof GithubUnavailableError) {
        const isLimitPerOwner = this.github.installations !== undefined;
        if (error.retryAfterMs !== undefined)
          return { status: 'queued', reason, waitMs: error.retryAfterMs, isLimitPerOwner };
        return { status: isSent && error.status !== 401 ? 'unknown' : 'refused', reason };
      }
      const lacksRights = /not accessible|admin rights/i.test(reason);
      return {
        status: 'refused',
        reason: lacksRights ? `${reason} ${this.describeRights(client, 'write')}` : reason,
      };
    }
  }

  close(): void {
    this.github.close();
  }

  private async listAll<Item>(
    run: HostRun,
    what: string,
    path: string,
    schema: z.ZodType<Item[]>,
    maxPages = MAX_PAGES,
  ): Promise<Item[]> {
    const client = await this.findClient(run, what);
    return callHost(this.describeHost(client), what, async () => {
      const items: Item[] = [];
      let next: string | undefined = `${path}?per_page=100`;
      for (let page = 0; next && page < maxPages; page++) {
        this.spend(client);
        const { body, links } = await client.get(next);
        items.push(...schema.parse(body));
        next = links.next;
      }
      return items;
    });
  }

  private async download(run: HostRun, what: string, path: string): Promise<AsyncIterable<Uint8Array>> {
    const client = await this.findClient(run, what);
    return streamFromHost(this.describeHost(client), what, () => {
      this.spend(client);
      return client.download(path);
    });
  }

  private findClient({ repo }: HostRun, what: string): Promise<GithubClient> {
    return callHost(this.describeHost(), what, () => this.github.forRepo(repo));
  }

  private spend(client: GithubClient): void {
    const budget = this.budgets.get(client) ?? new GithubBudget(this.pollingShare);
    this.budgets.set(client, budget);
    budget.spend(client.rateLimit, this.now().getTime());
  }

  private describeHost(client?: GithubClient): HostInfo {
    return { name: 'GitHub', tokenAdvice: this.describeRights(client, 'read') };
  }

  private describeRights(client: GithubClient | undefined, access: 'read' | 'write'): string {
    return client?.hasToken && !client.installation
      ? `GITHUB_TOKEN needs ${access} access to Actions.`
      : `The GitHub App must be installed on the repository, with ${access} access to Actions.`;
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
