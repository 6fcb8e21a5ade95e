import { GITHUB_REPO_NAME, parseInput } from '@crowsnest/contracts';
import type { KnownWorkflows } from '@crowsnest/entities';
import { GithubRequestError, type GithubClient } from '@crowsnest/github';
import { z } from 'zod';
import type { RawJob } from '../domain/classify-run';
import { count, id, text } from '../domain/payload-fields';
import { githubRunSchema, type GithubRun } from './github-run';

export type GithubReader = Pick<GithubClient, 'get' | 'hasToken'>;

export interface RunsPage {
  readonly runs: GithubRun[];
  readonly etag?: string;
  readonly hasNext: boolean;
}

const runsSchema = z.object({ workflow_runs: z.array(githubRunSchema) });
const workflowsSchema = z.object({ total_count: count, workflows: z.array(z.object({ id, name: text, state: text })) });
const stepSchema = z.object({ name: z.string(), conclusion: text });
const jobsSchema = z.object({
  jobs: z.array(stepSchema.extend({ run_attempt: count, html_url: text, steps: z.array(stepSchema).nullish() })),
});

/** `disabled_inactivity` is not listed: `expectRuns` should notice a workflow that GitHub disabled for being idle. */
const RETIRED_STATES = new Set<unknown>(['deleted', 'disabled_manually', 'disabled_fork']);
const MAX_LIST_PAGES = 3;

/** The parts of GitHub's Actions API that are read here. */
export class ActionsApi {
  constructor(private readonly github: GithubReader) {}

  /** Lists runs newest first. Returns undefined if the page has not changed since `etag`. */
  async listRuns(repo: string, page: number, etag?: string): Promise<RunsPage | undefined> {
    return this.getRunsPage(`${getActionsPath(repo)}/runs?per_page=100&exclude_pull_requests=true&page=${page}`, etag);
  }

  /**
   * Lists the newest runs on a branch, of one workflow or of all. Unfinished runs are included, since an earlier
   * attempt may have a verdict.
   */
  async listRunsOnBranch(repo: string, branch: string, workflowId?: string): Promise<RunsPage | undefined> {
    const list = workflowId ? `workflows/${encodeURIComponent(workflowId)}/runs?per_page=20` : 'runs?per_page=100';
    return undefinedIfRejected(
      this.getRunsPage(
        `${getActionsPath(repo)}/${list}&exclude_pull_requests=true&branch=${encodeURIComponent(branch)}`,
      ),
    );
  }

  async getAttempt(repo: string, runId: string, attempt: number): Promise<GithubRun | undefined> {
    const response = await undefinedIfRejected(this.github.get(`${getRunPath(repo, runId)}/attempts/${attempt}`));
    return response && parseInput(githubRunSchema, response.body);
  }

  /** Returns undefined if GitHub rejects the request. */
  async listWorkflows(repo: string, known: KnownWorkflows): Promise<KnownWorkflows | undefined> {
    const first = await undefinedIfRejected(
      this.github.get(`${getActionsPath(repo)}/workflows?per_page=100`, { etag: known.etag }),
    );
    if (!first) return undefined;
    if (first.body === undefined) return known;
    const pages = (await this.readAllPages(first)).map((body) => parseInput(workflowsSchema, body));
    const workflows = pages.flatMap((page) => page.workflows);
    return {
      etag: pages.length === 1 ? first.etag : undefined,
      isComplete: workflows.length >= (pages[0]?.total_count ?? Infinity),
      byId: Object.fromEntries(
        workflows.map(({ id, name, state }) => [
          id,
          { name: name?.slice(0, 255), isRetired: RETIRED_STATES.has(state) },
        ]),
      ),
    };
  }

  async listFailedJobs(repo: string, run: GithubRun): Promise<RawJob[]> {
    const attempt = run.run_attempt ?? 1;
    // Older GitHub Enterprise servers have no route for attempts.
    const first =
      (await undefinedIfRejected(
        this.github.get(`${getRunPath(repo, run.id)}/attempts/${attempt}/jobs?per_page=100`),
      )) ?? (await undefinedIfRejected(this.github.get(`${getRunPath(repo, run.id)}/jobs?per_page=100`)));
    return (first ? await this.readAllPages(first) : [])
      .flatMap((body) => parseInput(jobsSchema, body).jobs)
      .filter((job) => hasFailed(job) && (job.run_attempt ?? attempt) === attempt)
      .map((job) => ({
        name: job.name,
        url: job.html_url,
        steps: job.steps?.filter(hasFailed).map(({ name }) => name),
      }));
  }

  private async getRunsPage(path: string, etag?: string): Promise<RunsPage | undefined> {
    const response = await this.github.get(path, { etag });
    if (response.body === undefined) return undefined;
    return {
      runs: parseInput(runsSchema, response.body).workflow_runs,
      etag: response.etag,
      hasNext: Boolean(response.links.next),
    };
  }

  private async readAllPages(first: Awaited<ReturnType<GithubReader['get']>>): Promise<unknown[]> {
    const bodies = [first.body];
    for (let { next } = first.links; next && bodies.length < MAX_LIST_PAGES;) {
      const response = await this.github.get(next);
      bodies.push(response.body);
      next = response.links.next;
    }
    return bodies;
  }
}

function hasFailed({ conclusion }: { conclusion?: string | null }): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

/** Validates the name, which may come from a payload and must not send the token to another route. */
function getActionsPath(repo: string): string {
  if (!GITHUB_REPO_NAME.test(repo) || /(^|\/)\.+(\/|$)/.test(repo))
    throw new GithubRequestError(404, `${repo} is not a valid repository name on GitHub`);
  return `/repos/${repo}/actions`;
}

function getRunPath(repo: string, runId: string): string {
  return `${getActionsPath(repo)}/runs/${runId.replace(/\D/g, '') || '0'}`;
}

export async function undefinedIfRejected<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GithubRequestError) return undefined;
    throw error;
  }
}
