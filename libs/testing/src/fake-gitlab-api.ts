/** The routes of the fake GitLab, with the parameters, paging and errors that GitLab documents. */
import * as z from 'zod';
import {
  describeJob,
  describeListedPipeline,
  describePipeline,
  describeProject,
  getNamespace,
  type FakePipeline,
  type FakeProject,
} from './fake-gitlab-model';

export interface FakeGitlabData {
  readonly url: string;
  readonly projects: readonly FakeProject[];
  readonly pipelines: readonly FakePipeline[];
  readonly users: readonly string[];
}

export interface FakeGitlabAnswer {
  readonly status: number;
  /** A string is sent as plain text. */
  readonly body: object | string;
  readonly headers?: Readonly<Record<string, string | number>>;
}

const DEFAULT_PER_PAGE = 20;
const MAX_PER_PAGE = 100;
const MAX_COUNTED_ITEMS = 10_000;

const flag = z.enum(['true', 'false']);
const sort = z.enum(['asc', 'desc']).default('desc');
const paging = z.object({
  page: z.coerce.number().int().min(1).default(1),
  per_page: z.coerce.number().int().min(1).default(DEFAULT_PER_PAGE),
});
const projectsQuery = z.object({
  order_by: z.enum(['id', 'name', 'path', 'created_at', 'updated_at', 'last_activity_at']).default('created_at'),
  sort,
  include_subgroups: flag.default('false'),
  with_shared: flag.default('true'),
});
const pipelinesQuery = z.object({
  order_by: z.enum(['id', 'status', 'ref', 'updated_at', 'user_id']).default('id'),
  sort,
  ref: z.string().optional(),
  scope: z.enum(['branches']).optional(),
  source: z
    .enum([
      'push',
      'web',
      'trigger',
      'schedule',
      'api',
      'external',
      'pipeline',
      'chat',
      'webide',
      'merge_request_event',
      'external_pull_request_event',
      'parent_pipeline',
    ])
    .optional(),
  updated_after: z.iso.datetime({ offset: true }).optional(),
});

export function answerGitlabRequest(data: FakeGitlabData, method: string, url: URL): FakeGitlabAnswer {
  const [, kind, id = '', rest = ''] = /^\/api\/v4\/(groups|users|projects)\/([^/]+)(.*)$/.exec(url.pathname) ?? [];
  try {
    if (kind === 'projects') return answerProject(data, method, url, decodeURIComponent(id), rest);
    if (kind && rest === '/projects')
      return listProjects(data, url, decodeURIComponent(id).toLowerCase(), kind === 'users');
    return { status: 404, body: { error: '404 Not Found' } };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return { status: 400, body: { error: `${String(error.issues[0]?.path[0])} does not have a valid value` } };
  }
}

function listProjects(data: FakeGitlabData, url: URL, name: string, isUser: boolean): FakeGitlabAnswer {
  const query = projectsQuery.parse(Object.fromEntries(url.searchParams));
  const below = data.projects.filter(({ path }) => path.toLowerCase().startsWith(`${name}/`));
  if (isUser !== data.users.includes(name) || (!isUser && below.length === 0))
    return notFound(isUser ? 'User' : 'Group');
  const own = below.filter(
    (project) => query.include_subgroups === 'true' || getNamespace(project).toLowerCase() === name,
  );
  const shared = data.projects.filter(({ sharedWith }) => query.with_shared === 'true' && sharedWith === name);
  const described = [...own, ...shared].map((project) => describeProject(project, data.url, isUser));
  return paginate(url, sortBy(described, query));
}

function answerProject(data: FakeGitlabData, method: string, url: URL, id: string, rest: string): FakeGitlabAnswer {
  const isNamed = (project: FakeProject): boolean =>
    [String(project.id), project.path.toLowerCase()].includes(id.toLowerCase());
  const project = data.projects.find(isNamed) ?? data.pipelines.find(({ project }) => isNamed(project))?.project;
  if (!project) {
    const moved = data.projects.find(({ formerPaths }) => formerPaths?.includes(id));
    if (!moved) return notFound('Project');
    if (method !== 'GET')
      return { status: 405, body: { message: 'Non GET methods are not allowed for moved projects' } };
    const location = `${data.url}/api/v4/projects/${moved.id}${rest}${url.search}`;
    return { status: 301, body: `Moved permanently to ${location}`, headers: { location } };
  }
  if (rest === '') return ok(describeProject(project, data.url, data.users.includes(getNamespace(project))));
  const branch = /^\/repository\/branches\/([^/]+)$/.exec(rest)?.[1];
  const pipelines = data.pipelines.filter((pipeline) => isNamed(pipeline.project));
  if (branch) {
    const name = decodeURIComponent(branch);
    return hasBranch(project, pipelines, name) ? ok({ name }) : notFound('Branch');
  }
  if (project.isDenied || project.isCiDisabled) return FORBIDDEN;
  if (rest === '/pipelines') return listPipelines(data, url, project, pipelines);

  const [, kind, number, part = ''] = /^\/(jobs|pipelines)\/(\d+)(?:\/(\w+))?$/.exec(rest) ?? [];
  if (kind === 'jobs' && part === 'trace') {
    const trace = pipelines.flatMap(({ jobs }) => jobs).find((job) => job.id === Number(number))?.trace;
    return trace === undefined ? NOT_FOUND : ok(trace);
  }
  const pipeline = kind === 'pipelines' ? pipelines.find((known) => known.id === Number(number)) : undefined;
  return pipeline ? answerPipeline(data, `${method} ${part}`.trim(), url, pipeline) : NOT_FOUND;
}

function hasBranch({ deletedBranches }: FakeProject, pipelines: readonly FakePipeline[], name: string): boolean {
  return (
    !deletedBranches?.includes(name) &&
    !name.startsWith('refs/') &&
    pipelines.some(({ ref = 'main', isTag }) => ref === name && !isTag)
  );
}

function listPipelines(
  data: FakeGitlabData,
  url: URL,
  project: FakeProject,
  pipelines: readonly FakePipeline[],
): FakeGitlabAnswer {
  const query = pipelinesQuery.parse(Object.fromEntries(url.searchParams));
  const candidates = pipelines.filter(({ parent }) => !parent || query.source === 'parent_pipeline');
  const latestByRef = new Map(candidates.map((pipeline) => [pipeline.ref ?? 'main', pipeline]));
  const inScope = query.scope
    ? [...latestByRef].flatMap(([ref, pipeline]) => (hasBranch(project, pipelines, ref) ? pipeline : []))
    : candidates;
  const listed = inScope
    .map((pipeline) => describeListedPipeline(pipeline, data.url))
    .filter(({ ref, source }) => ref === (query.ref ?? ref) && source === (query.source ?? source))
    .filter(
      ({ updated_at }) => !query.updated_after || Date.parse(String(updated_at)) >= Date.parse(query.updated_after),
    );
  return paginate(url, sortBy(listed, query));
}

function answerPipeline(data: FakeGitlabData, action: string, url: URL, pipeline: FakePipeline): FakeGitlabAnswer {
  const { jobs } = pipeline;
  switch (action) {
    case 'GET':
      return ok(describePipeline(pipeline, data.url));
    case 'GET jobs': {
      // Trigger jobs are not among these.
      const inScope = jobs.filter(({ status }) => status === (url.searchParams.get('scope[]') ?? status));
      const commit = {
        id: pipeline.sha,
        message: `Change ${pipeline.id}\n`,
        author_name: 'Administrator',
        author_email: 'root@acme.example',
      };
      return paginate(
        url,
        sortBy(
          inScope.map((job) => ({ ...describeJob(job), commit })),
          { order_by: 'id', sort: 'desc' },
        ),
      );
    }
    case 'GET bridges': {
      const children = data.pipelines.filter(({ parent }) => parent === pipeline);
      return paginate(
        url,
        children.map((child) => ({
          id: child.id,
          name: 'trigger',
          downstream_pipeline: describeListedPipeline(child, data.url),
        })),
      );
    }
    case 'GET test_report':
      return ok({
        test_suites: jobs.flatMap(({ name, tests, id }) =>
          tests ? { name, total_time: id / 1000, test_cases: tests } : [],
        ),
      });
    case 'POST retry':
      if (pipeline.isProtected) return FORBIDDEN;
      pipeline.retryCount = (pipeline.retryCount ?? 0) + 1;
      return { status: 201, body: { id: pipeline.id, sha: pipeline.sha, status: 'pending' } };
    default:
      return NOT_FOUND;
  }
}

function sortBy(items: readonly object[], { order_by, sort }: { order_by: string; sort: string }): object[] {
  const getValue = (item: object): string | number => (item as Record<string, string | number>)[order_by] ?? 0;
  const ascending = items.toSorted((a, b) => Number(getValue(a) > getValue(b)) - Number(getValue(a) < getValue(b)));
  return sort === 'asc' ? ascending : ascending.reverse();
}

/**
 * GitLab lowers a `per_page` that is too large, and leaves `x-next-page` empty on the last page. It gives neither the
 * totals nor the last page of a long list.
 */
function paginate(url: URL, items: readonly object[]): FakeGitlabAnswer {
  const { page, per_page } = paging.parse(Object.fromEntries(url.searchParams));
  const size = Math.min(per_page, MAX_PER_PAGE);
  const pageCount = Math.max(1, Math.ceil(items.length / size));
  const isCounted = items.length <= MAX_COUNTED_ITEMS;
  const pages = {
    prev: page > 1 && page - 1,
    next: page < pageCount && page + 1,
    first: 1,
    last: isCounted && pageCount,
  };
  const links = Object.entries(pages).flatMap(([rel, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return number ? `<${target.href}>; rel="${rel}"` : [];
  });
  const headers = {
    'x-page': page,
    'x-per-page': size,
    'x-prev-page': pages.prev || '',
    'x-next-page': pages.next || '',
    link: links.join(', '),
    ...(isCounted && { 'x-total': items.length, 'x-total-pages': pageCount }),
  };
  return { status: 200, body: items.slice((page - 1) * size, page * size), headers };
}

const NOT_FOUND: FakeGitlabAnswer = { status: 404, body: { message: '404 Not found' } };
const FORBIDDEN: FakeGitlabAnswer = { status: 403, body: { message: '403 Forbidden' } };

function ok(body: object | string): FakeGitlabAnswer {
  return { status: 200, body };
}

function notFound(resource: string): FakeGitlabAnswer {
  return { status: 404, body: { message: `404 ${resource} Not Found` } };
}
