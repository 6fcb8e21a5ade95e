import { GITHUB_REPO_NAME, LIMITS, parseInput } from '@crowsnest/contracts';
import type { KnownWorkflows } from '@crowsnest/entities';
import { GithubRequestError, undefinedIfRejected, type GithubReader } from '@crowsnest/github';
import * as z from 'zod';
import { count, id, text } from '../domain/payload-fields';
import { githubRunSchema, type GithubRun } from './github-run';

export interface RunsPage {
  readonly runs: GithubRun[];
  readonly etag?: string;
  readonly hasNext: boolean;
}

const runsSchema = z.object({ workflow_runs: z.array(githubRunSchema) });
const workflowsSchema = z.object({ total_count: count, workflows: z.array(z.object({ id, name: text, state: text })) });
const stepSchema = z.object({ name: z.string(), conclusion: text });
const jobSchema = stepSchema.extend({
  id: id.nullish(),
  run_attempt: count,
  html_url: text,
  check_run_url: text,
  started_at: text,
  completed_at: text,
  steps: z.array(stepSchema).nullish(),
});
export type GithubJob = z.infer<typeof jobSchema>;

const jobsSchema = z.object({ total_count: count, jobs: z.array(jobSchema) });
const annotationsSchema = z.array(z.object({ message: text }));
const refsSchema = z.array(z.object({ ref: z.string() }));

/** `disabled_inactivity` is not listed: `expectRuns` should notice a workflow that GitHub disabled for being idle. */
const RETIRED_STATES = new Set<unknown>(['deleted', 'disabled_manually', 'disabled_fork']);
const MAX_WORKFLOW_PAGES = 3;
const MAX_JOB_PAGES = LIMITS.jobsReadPerRun / 100;
const DOT_SEGMENT = /(^|\/)\.+(\/|$)/;

/** The parts of GitHub's Actions API that are read here. */
export class ActionsApi {
  constructor(private readonly github: Pick<GithubReader, 'get'>) {}

  /** Lists runs newest first. Returns undefined if the page has not changed since `etag`. */
  async listRuns(repo: string, page: number, etag?: string): Promise<RunsPage | undefined> {
    return this.getRunsPage(`${getActionsPath(repo)}/runs?per_page=100&exclude_pull_requests=true&page=${page}`, etag);
  }

  /**
   * Lists the newest runs on a branch, of one workflow or of all. Unfinished runs are included, since an earlier
   * attempt may have a verdict.
   */
  async listRunsOnBranch(repo: string, branch: string, workflowId?: string): Promise<RunsPage | undefined> {
    const list = workflowId ? `workflows/${encodeURIComponent(workflowId)}/runs?per_page=100` : 'runs?per_page=100';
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
    const pages = (await this.readAllPages(first, MAX_WORKFLOW_PAGES)).map((body) => parseInput(workflowsSchema, body));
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

  /** Returns no jobs if GitHub rejects the request. */
  async listJobs(repo: string, run: GithubRun): Promise<{ jobs: GithubJob[]; isComplete: boolean }> {
    const attempt = run.run_attempt ?? 1;
    const path = getRunPath(repo, run.id);
    const ofAttempt = await undefinedIfRejected(this.github.get(`${path}/attempts/${attempt}/jobs?per_page=100`));
    // Older GitHub Enterprise servers have no route for attempts, and list the jobs of the latest one.
    const first = ofAttempt ?? (await undefinedIfRejected(this.github.get(`${path}/jobs?per_page=100`)));
    const pages = (first ? await this.readAllPages(first, MAX_JOB_PAGES) : []).map((body) =>
      parseInput(jobsSchema, body),
    );
    const jobs = pages.flatMap((page) => page.jobs).filter((job) => (job.run_attempt ?? attempt) <= attempt);
    return { jobs, isComplete: jobs.length >= (pages[0]?.total_count ?? 0) };
  }

  /** Returns their messages, or undefined if the token cannot read checks. */
  async listAnnotations(repo: string, job: GithubJob): Promise<string[] | undefined> {
    const checkRunId = /\/check-runs\/(\d+)$/.exec(job.check_run_url ?? '')?.[1] ?? job.id?.replace(/\D/g, '');
    if (!checkRunId) return undefined;
    const response = await undefinedIfRejected(
      this.github.get(`${getRepoPath(repo)}/check-runs/${checkRunId}/annotations?per_page=100`),
    );
    return response && parseInput(annotationsSchema, response.body).map(({ message }) => message ?? '');
  }

  /** This route answers 200 for a branch that is gone. A 404 could also mean that the token lacks access. */
  async isBranchDeleted(repo: string, branch: string): Promise<boolean> {
    const ref = branch.split('/').map(encodeURIComponent).join('/');
    // The name may come from a payload, and must not send the token to another route.
    if (DOT_SEGMENT.test(ref)) return false;
    const response = await undefinedIfRejected(this.github.get(`${getRepoPath(repo)}/git/matching-refs/heads/${ref}`));
    return (
      response !== undefined &&
      !parseInput(refsSchema, response.body).some((found) => found.ref === `refs/heads/${branch}`)
    );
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

  private async readAllPages(first: Awaited<ReturnType<GithubReader['get']>>, maxPages: number): Promise<unknown[]> {
    const bodies = [first.body];
    for (let { next } = first.links; next && bodies.length < maxPages;) {
      const response = await this.github.get(next);
      bodies.push(response.body);
      next = response.links.next;
    }
    return bodies;
  }
}

/** Validates the name, which may come from a payload and must not send the token to another route. */
function getRepoPath(repo: string): string {
  if (!GITHUB_REPO_NAME.test(repo) || DOT_SEGMENT.test(repo))
    throw new GithubRequestError(404, `${repo} is not a valid repository name on GitHub`);
  return `/repos/${repo}`;
}

function getActionsPath(repo: string): string {
  return `${getRepoPath(repo)}/actions`;
}

function getRunPath(repo: string, runId: string): string {
  return `${getActionsPath(repo)}/runs/${runId.replace(/\D/g, '') || '0'}`;
}
