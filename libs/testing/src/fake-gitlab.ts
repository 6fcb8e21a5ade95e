import { randomUUID } from 'node:crypto';
import type { Cleanup } from '@crowsnest/platform';
import { serveOnLoopback } from './loopback';

export interface FakeGitlabJob {
  readonly id: number;
  readonly name: string;
  readonly status: 'failed' | 'success';
  readonly allow_failure?: boolean;
  readonly failure_reason?: string;
  /** Absent if the job has no log. */
  readonly trace?: string;
  readonly tests?: readonly { name: string; classname: string; status: 'success' | 'failed'; system_output?: string }[];
}

export interface FakePipeline {
  readonly id: number;
  readonly project: { readonly id: number; readonly path: string };
  readonly sha: string;
  /** Only the latest try of each job. */
  jobs: FakeGitlabJob[];
  /** Its branch is one on which the token may not run pipelines. */
  readonly isProtected?: boolean;
  retryCount?: number;
}

/** The parts of GitLab's REST API that serve jobs, logs and test reports and retry pipelines, on loopback. */
export class FakeGitlab {
  readonly token = `glpat-${randomUUID()}`;
  readonly pipelines: FakePipeline[] = [];
  readonly calls: string[] = [];
  url = '';

  static async start(cleanup: Cleanup): Promise<FakeGitlab> {
    const gitlab = new FakeGitlab();
    gitlab.url = await serveOnLoopback(cleanup, (request, response) => {
      const url = new URL(request.url ?? '', gitlab.url);
      gitlab.calls.push(url.pathname);
      const isAuthorized = request.headers['private-token'] === gitlab.token;
      if (isAuthorized && request.method === 'POST') {
        const [status, answer] = gitlab.retry(url);
        return void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
      }
      const body = isAuthorized ? gitlab.find(url) : undefined;
      if (typeof body === 'string') return void response.writeHead(200, { 'content-type': 'text/plain' }).end(body);
      const [status, message] = isAuthorized ? [404, '404 Not found'] : [401, '401 Unauthorized'];
      response
        .writeHead(body ? 200 : status, { 'content-type': 'application/json' })
        .end(JSON.stringify(body ?? { message }));
    });
    return gitlab;
  }

  /** `webUrl` is the address by which users know the server. */
  webhookPayload({ id, project, sha, jobs }: FakePipeline, finishedAt: Date, webUrl = this.url): object {
    const status = jobs.some((job) => job.status === 'failed' && !job.allow_failure) ? 'failed' : 'success';
    return {
      object_kind: 'pipeline',
      object_attributes: {
        id,
        iid: id,
        ref: 'main',
        tag: false,
        sha,
        source: 'push',
        status,
        finished_at: finishedAt.toISOString(),
      },
      project: {
        id: project.id,
        path_with_namespace: project.path,
        default_branch: 'main',
        web_url: `${webUrl}/${project.path}`,
      },
      builds: jobs.map(describeJob),
    };
  }

  private retry({ pathname }: URL): [status: number, body: object] {
    const [, project = '', id] = /^\/api\/v4\/projects\/([^/]+)\/pipelines\/(\d+)\/retry$/.exec(pathname) ?? [];
    const pipeline = this.findPipelines(project).find((known) => known.id === Number(id));
    if (!pipeline) return [404, { message: '404 Not found' }];
    if (pipeline.isProtected) return [403, { message: '403 Forbidden' }];
    pipeline.retryCount = (pipeline.retryCount ?? 0) + 1;
    return [201, { id: pipeline.id, sha: pipeline.sha, status: 'pending' }];
  }

  private findPipelines(project: string): FakePipeline[] {
    return this.pipelines.filter(({ project: { id, path } }) =>
      [String(id), path].includes(decodeURIComponent(project)),
    );
  }

  private find({ pathname, searchParams }: URL): object | string | undefined {
    const [, project = '', kind, id, part] =
      /^\/api\/v4\/projects\/([^/]+)\/(jobs|pipelines)\/(\d+)\/(\w+)$/.exec(pathname) ?? [];
    const pipelines = this.findPipelines(project);
    if (kind === 'jobs' && part === 'trace')
      return pipelines.flatMap(({ jobs }) => jobs).find((job) => job.id === Number(id))?.trace;

    const jobs = pipelines.find((pipeline) => pipeline.id === Number(id))?.jobs;
    if (part === 'jobs')
      return jobs?.filter(({ status }) => status === (searchParams.get('scope[]') ?? status)).map(describeJob);
    if (part !== 'test_report' || !jobs) return undefined;
    return {
      test_suites: jobs.flatMap(({ name, tests, id: jobId }) =>
        tests ? { name, total_time: jobId / 1000, test_cases: tests } : [],
      ),
    };
  }
}

function describeJob({
  id,
  name,
  status,
  allow_failure = false,
  failure_reason = 'script_failure',
}: FakeGitlabJob): object {
  return { id, name, status, allow_failure, failure_reason: status === 'failed' ? failure_reason : null };
}
