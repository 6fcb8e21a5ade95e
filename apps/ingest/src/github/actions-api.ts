import { GITHUB_REPO_NAME, parseInput } from '@crowsnest/contracts';
import { GithubRequestError, type GithubClient } from '@crowsnest/github';
import { z } from 'zod';
import { count, id, text } from '../producers/fields';
import { githubRunSchema, type GithubRun } from '../producers/github-run';
import type { RawJob } from '../domain/classify-run';
import type { KnownWorkflows } from '../polling/workflow-list';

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

/** A workflow that GitHub disabled for being idle is one that `expectRuns` should notice. */
const RETIRED_STATES = new Set<unknown>(['deleted', 'disabled_manually', 'disabled_fork']);
const MAX_LIST_PAGES = 3;

/** The parts of GitHub's Actions API that are read here. */
export class ActionsApi {
  constructor(private readonly github: GithubReader) {}

  /** Newest first. Undefined if the page is as it was under `etag`. */
  async runs(repo: string, page: number, etag?: string): Promise<RunsPage | undefined> {
    return this.runsAt(`${actionsOf(repo)}/runs?per_page=100&exclude_pull_requests=true&page=${page}`, etag);
  }

  /** The newest runs on a branch, of one workflow or of all. One that is being run again has a verdict too. */
  async runsOnBranch(repo: string, branch: string, workflowId?: string): Promise<RunsPage | undefined> {
    const list = workflowId ? `workflows/${encodeURIComponent(workflowId)}/runs?per_page=20` : 'runs?per_page=100';
    return undefinedIfRejected(
      this.runsAt(`${actionsOf(repo)}/${list}&exclude_pull_requests=true&branch=${encodeURIComponent(branch)}`),
    );
  }

  async attempt(repo: string, runId: string, attempt: number): Promise<GithubRun | undefined> {
    const answer = await undefinedIfRejected(this.github.get(`${runOf(repo, runId)}/attempts/${attempt}`));
    return answer && parseInput(githubRunSchema, answer.body);
  }

  /** Undefined if GitHub refuses. */
  async workflows(repo: string, known: KnownWorkflows): Promise<KnownWorkflows | undefined> {
    const first = await undefinedIfRejected(
      this.github.get(`${actionsOf(repo)}/workflows?per_page=100`, { etag: known.etag }),
    );
    if (!first) return undefined;
    if (first.body === undefined) return known;
    const pages = (await this.withLaterPages(first)).map((body) => parseInput(workflowsSchema, body));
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

  async failedJobs(repo: string, run: GithubRun): Promise<RawJob[]> {
    const attempt = run.run_attempt ?? 1;
    // Older servers know nothing of attempts.
    const first =
      (await undefinedIfRejected(this.github.get(`${runOf(repo, run.id)}/attempts/${attempt}/jobs?per_page=100`))) ??
      (await undefinedIfRejected(this.github.get(`${runOf(repo, run.id)}/jobs?per_page=100`)));
    return (first ? await this.withLaterPages(first) : [])
      .flatMap((body) => parseInput(jobsSchema, body).jobs)
      .filter((job) => hasFailed(job) && (job.run_attempt ?? attempt) === attempt)
      .map((job) => ({
        name: job.name,
        url: job.html_url,
        steps: job.steps?.filter(hasFailed).map(({ name }) => name),
      }));
  }

  private async runsAt(path: string, etag?: string): Promise<RunsPage | undefined> {
    const answer = await this.github.get(path, { etag });
    if (answer.body === undefined) return undefined;
    return {
      runs: parseInput(runsSchema, answer.body).workflow_runs,
      etag: answer.etag,
      hasNext: Boolean(answer.links.next),
    };
  }

  private async withLaterPages(first: Awaited<ReturnType<GithubReader['get']>>): Promise<unknown[]> {
    const bodies = [first.body];
    for (let { next } = first.links; next && bodies.length < MAX_LIST_PAGES;) {
      const answer = await this.github.get(next);
      bodies.push(answer.body);
      next = answer.links.next;
    }
    return bodies;
  }
}

function hasFailed({ conclusion }: { conclusion?: string | null }): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

/** The name may come from a payload, and must not lead the token to another route. */
function actionsOf(repo: string): string {
  if (!GITHUB_REPO_NAME.test(repo) || /(^|\/)\.+(\/|$)/.test(repo))
    throw new GithubRequestError(404, `${repo} is no name on GitHub`);
  return `/repos/${repo}/actions`;
}

function runOf(repo: string, runId: string): string {
  return `${actionsOf(repo)}/runs/${runId.replace(/\D/g, '') || '0'}`;
}

export async function undefinedIfRejected<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GithubRequestError) return undefined;
    throw error;
  }
}
