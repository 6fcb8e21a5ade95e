import type { StoredTracker } from '@crowsnest/entities';
import { addMilliseconds, HOUR_MS } from '@crowsnest/utils';
import * as z from 'zod';
import { TrackerError } from '../../domain/trackers/tracker-error';
import { toGithubTitle, toMarkdown } from '../../messages/trackers/issue-formats';
import type { IssueText, NewIssue } from '../../messages/trackers/issue-text';
import type { Issue, SentRequest, TrackerClient } from './tracker-client';
import { TrackerHttp } from './tracker-http';

const PAGE_SIZE = 100;
const MAX_PAGES = 50;
/** GitHub's clock and this one may differ. */
const CLOCK_MARGIN_MS = HOUR_MS;

const repoSchema = z.object({ private: z.boolean(), has_issues: z.boolean() });
const issueSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  body: z.string().nullish(),
  pull_request: z.object({}).optional(),
});

/** The issues of one repository on GitHub or GitHub Enterprise Server. A key is `owner/name#number`. */
export class GithubIssuesClient implements TrackerClient {
  private readonly http: TrackerHttp;

  constructor(
    private readonly tracker: StoredTracker,
    signal?: AbortSignal,
  ) {
    const { url, token } = tracker;
    this.http = new TrackerHttp({
      service: 'GitHub',
      baseUrl: getApiUrl(url),
      authorization: `Bearer ${token}`,
      token,
      signal,
    });
  }

  check(): Promise<void> {
    return this.checkRepo(this.tracker.project);
  }

  async get(key: string): Promise<Issue> {
    const issue = await this.http.get(getIssuePath(key), issueSchema);
    if (issue.pull_request) throw new TrackerError(`${key} is a pull request`);
    return this.toIssue(getRepo(key), issue);
  }

  async create(issue: NewIssue, marker: string): Promise<Issue> {
    const { project, labels, fields } = this.tracker;
    await this.checkRepo(project);
    const body = {
      ...fields,
      title: toGithubTitle(issue.title),
      body: `${toMarkdown(issue)}\n\n<!-- ${marker} -->`,
      labels,
    };
    return this.toIssue(project, await this.http.send('POST', `/repos/${project}/issues`, body, issueSchema));
  }

  /** It reads the list of issues, because GitHub's search is indexed later. */
  async find(marker: string, { at, project }: SentRequest): Promise<Issue | undefined> {
    const since = addMilliseconds(at, -CLOCK_MARGIN_MS).replace(/\.\d+Z$/, 'Z');
    for (let page = 1; page <= MAX_PAGES; page++) {
      const path = `/repos/${project}/issues?state=all&since=${since}&per_page=${PAGE_SIZE}&page=${page}`;
      const issues = await this.http.get(path, z.array(issueSchema));
      const found = issues.find(({ body }) => body?.includes(`<!-- ${marker} -->`));
      if (found || issues.length < PAGE_SIZE) return found && this.toIssue(project, found);
    }
    throw new TrackerError(`${project} has too many new issues to tell whether this one was created. Link it by hand`);
  }

  async comment(key: string, text: IssueText): Promise<void> {
    await this.checkRepo(getRepo(key));
    await this.http.send(
      'POST',
      `${getIssuePath(key)}/comments`,
      { body: toMarkdown(text) },
      z.object({ id: z.number() }),
    );
  }

  async setClosed(key: string, isClosed: boolean): Promise<void> {
    const change = isClosed
      ? { state: 'closed', state_reason: 'completed' }
      : { state: 'open', state_reason: 'reopened' };
    const { state } = await this.http.get(getIssuePath(key), issueSchema);
    if (state !== change.state) await this.http.send('PATCH', getIssuePath(key), change, issueSchema);
  }

  /** It is asked before each text is sent, because a repository can be made public at any time. */
  private async checkRepo(repo: string): Promise<void> {
    const found = await this.http.get(`/repos/${repo}`, repoSchema);
    if (!found.has_issues) throw new TrackerError(`Issues are turned off in ${repo}`);
    if (!found.private && !this.tracker.allowPublic)
      throw new TrackerError(
        `${repo} is public, so anyone could read the names and log lines. An admin can set allowPublic on the tracker`,
      );
  }

  private toIssue(repo: string, { number, html_url: url }: z.infer<typeof issueSchema>): Issue {
    return { key: `${repo}#${number}`, url, site: this.tracker.url };
  }
}

/** Takes the address of the site, or that of its API. */
export function getApiUrl(url: string): string {
  const { hostname } = new URL(url);
  if (hostname.startsWith('api.') || url.endsWith('/api/v3')) return url;
  return /^(www\.)?github\.com$|\.ghe\.com$/.test(hostname)
    ? `https://api.${hostname.replace(/^www\./, '')}`
    : `${url}/api/v3`;
}

function getRepo(key: string): string {
  return key.slice(0, key.indexOf('#'));
}

function getIssuePath(key: string): string {
  return `/repos/${key.replace('#', '/issues/')}`;
}
