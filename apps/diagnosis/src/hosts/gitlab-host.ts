import { LIMITS, parseWebUrl, toFailureReason, truncate } from '@crowsnest/contracts';
import type { GitlabClient } from '@crowsnest/gitlab';
import { errorMessage, MINUTE_MS } from '@crowsnest/utils';
import * as z from 'zod';
import type { FailedHostJob } from '../domain/fetch-task';
import type { CiHost, HostRun, ReportFile, RerunOutcome } from './ci-host';
import { callHost, streamFromHost } from './host-errors';

const GITLAB = { name: 'GitLab', tokenAdvice: 'GITLAB_TOKEN needs the scope read_api, and the role Reporter.' };

const text = z.string().nullish();
const jobsSchema = z.array(
  z.object({
    id: z.int(),
    name: z.string(),
    status: text,
    allow_failure: z.boolean().nullish(),
    failure_reason: text,
    web_url: text,
  }),
);

export class GitlabHost implements CiHost {
  constructor(private readonly gitlab: GitlabClient) {}

  async listFailedJobs(run: HostRun): Promise<FailedHostJob[]> {
    const named = run.failedJobs.flatMap((job) => {
      const id = /\/-\/jobs\/(\d+)$/.exec(job.url ?? '')?.[1];
      return id === undefined ? [] : { ...job, id };
    });
    // The webhook has named them, which saves a call.
    if (named.length > 0) return named;

    const path = `${getProjectPath(run)}/pipelines/${run.runId}/jobs?scope[]=failed&per_page=100`;
    const jobs = await callHost(GITLAB, "the pipeline's jobs", async () =>
      jobsSchema.parse(await this.gitlab.get(path)),
    );
    return jobs
      .filter(({ status, allow_failure }) => status === 'failed' && !allow_failure)
      .sort((a, b) => a.id - b.id)
      .map(({ id, name, web_url, failure_reason }) => ({
        id: String(id),
        name: truncate(name.trim().toWellFormed(), LIMITS.jobNameCharacters),
        url: parseWebUrl(web_url ?? ''),
        reason: toFailureReason(failure_reason),
      }));
  }

  openLog(run: HostRun, job: FailedHostJob): Promise<AsyncIterable<Uint8Array>> {
    return streamFromHost(GITLAB, 'the log', () => this.gitlab.stream(`${getProjectPath(run)}/jobs/${job.id}/trace`));
  }

  listAnnotations(): Promise<string[]> {
    return Promise.resolve([]);
  }

  listReports(run: HostRun): Promise<ReportFile[]> {
    const path = `${getProjectPath(run)}/pipelines/${run.runId}/test_report`;
    return Promise.resolve([{ open: () => streamFromHost(GITLAB, 'the test report', () => this.gitlab.stream(path)) }]);
  }

  async rerun(repo: string, runId: string): Promise<RerunOutcome> {
    try {
      const path = `${getProjectPath({ repo, isPlain: true })}/pipelines/${runId}/retry`;
      const { status, message, retryAfterMs = MINUTE_MS } = await this.gitlab.post(path);
      if (status >= 200 && status < 300) return { status: 'started', reason: null };
      const reason = `GitLab answers ${status}${message ? `: ${message.replace(/\.$/, '')}` : ''}.`;
      if (status === 429) return { status: 'queued', reason, waitMs: retryAfterMs };
      const advice =
        status === 401 || status === 403
          ? ' GITLAB_TOKEN needs the scope api, and the right to run this pipeline.'
          : '';
      return { status: status >= 500 ? 'unknown' : 'refused', reason: reason + advice };
    } catch (error) {
      return { status: 'unknown', reason: `GitLab did not answer: ${errorMessage(error)}.` };
    }
  }

  close(): void {
    this.gitlab.close();
  }
}

/** A token may report any project's id with its own repository's name, so only a webhook's id is trusted. */
function getProjectPath({ repo, repoId, isPlain }: Pick<HostRun, 'repo' | 'repoId' | 'isPlain'>): string {
  const id = !isPlain && /^\d+$/.test(repoId?.id ?? '') ? repoId?.id : undefined;
  return `/projects/${id ?? encodeURIComponent(repo)}`;
}
