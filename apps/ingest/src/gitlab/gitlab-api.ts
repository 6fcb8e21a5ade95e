import { parseInput, parseTimestamp, type RepoUpdate } from '@crowsnest/contracts';
import { GitlabRequestError, type GitlabClient } from '@crowsnest/gitlab';
import * as z from 'zod';
import { count, getHostname, text } from '../domain/payload-fields';

const id = z.int().transform(String);
/** A self-hosted server gives times in its own time zone. */
const time = z
  .string()
  .transform(parseTimestamp)
  .pipe(z.string({ error: 'must be a time' }));

const projectSchema = z.object({
  id,
  path_with_namespace: z.string(),
  default_branch: text,
  web_url: z.string(),
  created_at: time,
  archived: z.boolean().nullish(),
  marked_for_deletion_on: text,
  topics: z.array(z.string()).nullish(),
  builds_access_level: text,
  forked_from_project: z.object({}).nullish(),
});
export type Project = z.infer<typeof projectSchema>;

const listedPipelineSchema = z.object({
  id,
  project_id: id.nullish(),
  ref: z.string(),
  source: text,
  status: z.string(),
  updated_at: time,
});
export type ListedPipeline = z.infer<typeof listedPipelineSchema>;

const pipelineSchema = listedPipelineSchema.extend({
  iid: count,
  sha: text,
  tag: z.boolean().nullish(),
  web_url: text,
  finished_at: text,
  user: z.object({ username: text, name: text }).nullish(),
});
export type Pipeline = z.infer<typeof pipelineSchema>;

const jobSchema = z.object({
  id,
  name: z.string(),
  status: text,
  allow_failure: z.boolean().nullish(),
  failure_reason: text,
  finished_at: text,
  commit: z.object({ message: text, author_name: text, author_email: text }).nullish(),
});
export type Job = z.infer<typeof jobSchema>;

const bridgeSchema = z.object({ downstream_pipeline: listedPipelineSchema.nullish() });

export interface Listed<T> {
  readonly items: T[];
  readonly pageCount: number;
  /** True if there are more pages than were read. */
  readonly hasNext: boolean;
}

export interface PipelineFilter {
  readonly ref?: string;
  readonly source?: string;
  readonly scope?: 'branches';
  readonly updated_after?: string;
}

const MAX_PROJECT_PAGES = 100;
const MAX_JOB_PAGES = 20;

/** The parts of GitLab's API that a watch reads. */
export class GitlabApi {
  constructor(private readonly gitlab: Pick<GitlabClient, 'getPage'>) {}

  async getProject(pathOrId: string): Promise<Project> {
    return parseInput(projectSchema, (await this.gitlab.getPage(`/projects/${encodeURIComponent(pathOrId)}`)).body);
  }

  /** A project that is only shared with the group belongs to another, and is left out. */
  listGroupProjects(group: string): Promise<Listed<Project>> {
    const query = { include_subgroups: 'true', with_shared: 'false', order_by: 'id', sort: 'asc' };
    return this.list(projectSchema, `/groups/${encodeURIComponent(group)}/projects`, query, MAX_PROJECT_PAGES);
  }

  listUserProjects(user: string): Promise<Listed<Project>> {
    const query = { order_by: 'id', sort: 'asc' };
    return this.list(projectSchema, `/users/${encodeURIComponent(user)}/projects`, query, MAX_PROJECT_PAGES);
  }

  /**
   * Lists the latest changes first. A pipeline that changes between two pages then pushes the others back, so that none
   * is skipped. Child pipelines are listed only if `source` asks for them.
   */
  listPipelines(project: Project, filter: PipelineFilter, maxPages = 1): Promise<Listed<ListedPipeline>> {
    const query = { ...filter, order_by: 'updated_at', sort: 'desc' };
    return this.list(listedPipelineSchema, `/projects/${project.id}/pipelines`, query, maxPages);
  }

  async getPipeline(project: Project, pipelineId: string): Promise<Pipeline> {
    const { body } = await this.gitlab.getPage(`/projects/${project.id}/pipelines/${pipelineId}`);
    return parseInput(pipelineSchema, body);
  }

  /** Lists the latest try of each job. */
  async listJobs(project: Project, pipelineId: string): Promise<Job[]> {
    return (await this.list(jobSchema, `/projects/${project.id}/pipelines/${pipelineId}/jobs`, {}, MAX_JOB_PAGES))
      .items;
  }

  async listChildren(project: Project, pipelineId: string): Promise<ListedPipeline[]> {
    const path = `/projects/${project.id}/pipelines/${pipelineId}/bridges`;
    const { items } = await this.list(bridgeSchema, path, {}, MAX_JOB_PAGES);
    return items.flatMap(({ downstream_pipeline: child }) =>
      child?.source === 'parent_pipeline' && child.project_id === project.id ? child : [],
    );
  }

  /** Any other refusal, such as a 404 about the project, says nothing about the branch. */
  async isBranchDeleted(project: Project, branch: string): Promise<boolean> {
    try {
      await this.gitlab.getPage(`/projects/${project.id}/repository/branches/${encodeURIComponent(branch)}`);
      return false;
    } catch (error) {
      if (error instanceof GitlabRequestError) return error.status === 404 && /Branch Not Found/i.test(error.message);
      throw error;
    }
  }

  private async list<T>(
    schema: z.ZodType<T>,
    path: string,
    query: Readonly<Record<string, string | undefined>>,
    maxPages: number,
  ): Promise<Listed<T>> {
    const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams([...given, ['per_page', '100'], ['page', String(page)]]);
      const { body, hasNext } = await this.gitlab.getPage(`${path}?${search.toString()}`);
      items.push(...parseInput(z.array(schema), body));
      if (!hasNext || page === maxPages) return { items, pageCount: page, hasNext };
    }
  }
}

/** The host is the one that the project's webhooks name, which need not be that of `GITLAB_URL`. */
export function getProjectIdentity({
  id,
  path_with_namespace,
  web_url,
}: Project): Required<Pick<RepoUpdate, 'repo' | 'repoId'>> {
  return { repo: path_with_namespace, repoId: { host: getHostname(web_url) ?? 'gitlab.com', id } };
}

export async function undefinedIfNotFound<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GitlabRequestError && error.status === 404) return undefined;
    throw error;
  }
}
