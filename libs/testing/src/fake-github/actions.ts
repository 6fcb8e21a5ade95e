import { addMilliseconds } from '@crowsnest/utils';
import {
  canSee,
  isInstalledOn,
  type FakeCaller,
  type FakeGithubState,
  type FakeJob,
  type FakeRepo,
  type FakeResponse,
  type FakeRun,
} from './model';
import { buildObject, NOT_FOR_APPS, NOT_FOUND, paginate, withTotalCount } from './responses';

/** A job's id is made of its run's id, its attempt and its position, as digits in this base. */
const ID_BASE = 1_000;

/** `path` is what follows `/actions/`. */
export function handleActions(github: FakeGithubState, repo: FakeRepo, path: string, url: URL): FakeResponse {
  if (repo.actionsErrorStatus)
    return { status: repo.actionsErrorStatus, body: { message: 'Resource not accessible by personal access token' } };
  if (repo.brokenActions?.route.test(path))
    return { status: repo.brokenActions.status, body: { message: 'Server Error' } };
  const [, workflowId] = /^workflows\/(\d+)\/runs$/.exec(path) ?? [];
  if (path === 'runs' || workflowId) {
    const branch = url.searchParams.get('branch');
    const status = url.searchParams.get('status');
    const runs = (repo.listedRuns ?? repo.runs.toReversed())
      .filter((run) => run.workflowId === Number(workflowId ?? run.workflowId) && run.branch === (branch ?? run.branch))
      .filter((run) => !status || run.attempts.at(-1)?.conclusion);
    return withTotalCount(
      'workflow_runs',
      runs,
      paginate('actions/list-workflow-runs-for-repo', url, runs, (run) => toRunPayload(repo, run)),
    );
  }
  if (path === 'workflows') {
    const page = paginate('actions/list-repo-workflows', url, repo.workflows, (workflow) =>
      buildObject('workflow', workflow),
    );
    return withTotalCount('workflows', repo.workflows, page);
  }

  const download = handleDownloads(github, repo, path, url);
  if (download) return download;

  const [, id, number, wantsJobs] = /^runs\/(\d+)\/attempts\/(\d+)(\/jobs)?$/.exec(path) ?? [];
  const run = repo.runs.find((candidate) => candidate.id === Number(id));
  const attempt = run?.attempts[Number(number) - 1];
  if (!run || !attempt) return NOT_FOUND;
  if (!wantsJobs)
    return { operation: 'actions/get-workflow-run-attempt', body: toRunPayload(repo, run, Number(number)) };
  const page = paginate('actions/list-jobs-for-workflow-run-attempt', url, attempt.jobs ?? [], (job, index) => {
    const { name, conclusion, step, stepConclusion = conclusion, seconds: [start, end] = [0, 60] } = job;
    const jobId = (run.id * ID_BASE + Number(number)) * ID_BASE + index;
    const setUp = { number: 1, name: 'Set up job', status: 'completed', conclusion: 'success' };
    return buildObject('job', {
      id: jobId,
      name,
      conclusion,
      status: 'completed',
      run_attempt: Number(number),
      html_url: `${github.url}/jobs/${index}`,
      check_run_url: `${github.url}/repos/${repo.name}/check-runs/${jobId}`,
      started_at: addMilliseconds(run.createdAt, 1000 * start),
      completed_at: addMilliseconds(run.createdAt, 1000 * end),
      steps:
        conclusion === 'skipped'
          ? []
          : [setUp, ...(step ? [{ number: 2, name: step, status: 'completed', conclusion: stepConclusion }] : [])],
    });
  });
  return withTotalCount('jobs', attempt.jobs ?? [], page);
}

/** Logs and artifacts are served from storage, through a redirect. An artifact's id is its run's, and its position. */
function handleDownloads(github: FakeGithubState, repo: FakeRepo, path: string, url: URL): FakeResponse | undefined {
  const [, kind, id = ''] = /^(jobs|artifacts|runs)\/(\d+)\/(?:logs|zip|artifacts)$/.exec(path) ?? [];
  const findArtifacts = (runId: number): FakeRun['artifacts'] => repo.runs.find((run) => run.id === runId)?.artifacts;
  if (kind === 'runs') {
    const artifacts = findArtifacts(Number(id)) ?? [];
    const page = paginate('actions/list-workflow-run-artifacts', url, artifacts, ({ name, content }, index) =>
      buildObject('artifact', {
        id: Number(id) * ID_BASE + index,
        name,
        size_in_bytes: content.length,
        expired: false,
        created_at: null,
      }),
    );
    return withTotalCount('artifacts', artifacts, page);
  }
  if (!kind) return undefined;
  const file =
    kind === 'jobs'
      ? findJob(repo, Number(id))?.log
      : findArtifacts(Math.floor(Number(id) / ID_BASE))?.[Number(id) % ID_BASE]?.content;
  if (file === undefined) return NOT_FOUND;
  if (typeof file === 'number') return { status: file, body: { message: 'The log is not available' } };
  return { status: 302, headers: { location: github.storage.share(file) } };
}

function findJob(repo: FakeRepo, jobId: number): FakeJob | undefined {
  const run = repo.runs.find(({ id }) => id === Math.floor(jobId / ID_BASE ** 2));
  return run?.attempts[(Math.floor(jobId / ID_BASE) % ID_BASE) - 1]?.jobs?.[jobId % ID_BASE];
}

/** A job is also a check run, with the same id. */
export function listAnnotations(repo: FakeRepo, jobId: number, url: URL): FakeResponse {
  if (repo.hidesChecks) return { status: 403, body: { message: 'Resource not accessible by personal access token' } };
  const job = findJob(repo, jobId);
  if (!job) return NOT_FOUND;
  return paginate('checks/list-annotations', url, job.annotation ? [job.annotation] : [], (message) =>
    buildObject('check-annotation', { path: '.github', annotation_level: 'failure', message }),
  );
}

/** A workflow run as both the REST API and the webhook send it. */
export function toRunPayload(repo: FakeRepo, run: FakeRun, attempt = run.attempts.length): object {
  const { conclusion = null, finishedAt = run.createdAt } = run.attempts[attempt - 1] ?? {};
  const workflow = repo.workflows.find(({ id }) => id === run.workflowId);
  return buildObject('workflow-run', {
    id: run.id,
    workflow_id: run.workflowId,
    run_number: run.number,
    run_attempt: attempt,
    event: run.event,
    status: conclusion ? 'completed' : 'in_progress',
    conclusion,
    head_branch: run.branch,
    head_sha: run.commit,
    created_at: run.createdAt,
    updated_at: finishedAt,
    display_title: run.title ?? `Change ${run.number}`,
    name: run.title ?? workflow?.name,
    path: workflow?.path ?? `.github/workflows/${run.workflowId}.yml`,
    html_url: `https://github.example/${repo.name}/actions/runs/${run.id}`,
    ...(run.author && { head_commit: buildObject('simple-commit', { id: run.commit, author: run.author }) }),
    ...(run.actor && { actor: buildObject('simple-user', { login: run.actor }) }),
    head_repository: buildObject('minimal-repository', { id: run.isFromFork ? -1 : repo.id }),
  });
}

/** Starts a new attempt, which a test can then finish. */
export function rerunFailedJobs(github: FakeGithubState, path: string, caller: FakeCaller): FakeResponse {
  const [, name = '', id] = /^\/repos\/(.+)\/actions\/runs\/(\d+)\/rerun-failed-jobs$/.exec(path) ?? [];
  const repo = [...github.repos.values()].find((known) => known.name.toLowerCase() === name.toLowerCase());
  const run = repo?.runs.find((known) => known.id === Number(id));
  if (!repo || !run || !canSee(caller, repo)) return NOT_FOUND;
  if (caller.installation && (repo.isReadOnly || !isInstalledOn(caller.installation, repo))) return NOT_FOR_APPS;
  if (repo.isReadOnly) return { status: 403, body: { message: 'Resource not accessible by personal access token' } };
  if (!run.attempts.at(-1)?.conclusion) return { status: 403, body: { message: 'This workflow is already running' } };
  run.attempts.push({});
  return { status: 201, body: {} };
}
