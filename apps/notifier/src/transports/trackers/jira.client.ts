import { isSameName } from '@crowsnest/contracts';
import type { StoredTracker } from '@crowsnest/entities';
import * as z from 'zod';
import { TrackerError } from '../../domain/trackers/tracker-error';
import { toAtlassianDocument, toWikiMarkup } from '../../messages/trackers/issue-formats';
import type { IssueText, NewIssue } from '../../messages/trackers/issue-text';
import type { Issue, SentRequest, TrackerClient } from './tracker-client';
import { TrackerHttp } from './tracker-http';

const DEFAULT_ISSUE_TYPE = 'Task';
/** A workflow may have several ways to be done, and some of them mean "won't do". */
const FIXED_NAMES = /^(done|fixed|resolved?|closed?|complete(d)?)( issue)?$/i;

const keySchema = z.object({ key: z.string().regex(/^\w+-\d+$/) });
const statusSchema = z.object({ name: z.string(), statusCategory: z.object({ key: z.string() }) });
const issueSchema = keySchema.extend({ fields: z.object({ status: statusSchema }) });
const transitionSchema = z.object({
  id: z.string(),
  name: z.string(),
  to: statusSchema,
  fields: z
    .record(
      z.string(),
      z.object({
        allowedValues: z.array(z.object({ id: z.string(), name: z.string() }).partial().catch({})).optional(),
      }),
    )
    .optional(),
});
type Transition = z.infer<typeof transitionSchema>;

/** Jira Cloud's REST API version 3, and Data Center's version 2. */
export class JiraClient implements TrackerClient {
  private readonly http: TrackerHttp;
  private readonly isCloud: boolean;

  constructor(
    private readonly tracker: StoredTracker,
    signal?: AbortSignal,
  ) {
    const { kind, url, email, token } = tracker;
    this.isCloud = kind === 'jira';
    const authorization = this.isCloud
      ? `Basic ${Buffer.from(`${email}:${token}`).toString('base64')}`
      : `Bearer ${token}`;
    this.http = new TrackerHttp({
      service: 'Jira',
      baseUrl: `${url}/rest/api/${this.isCloud ? 3 : 2}`,
      authorization,
      token,
      signal,
    });
  }

  async check(): Promise<void> {
    const { project, issueType } = this.tracker;
    const types = await this.getIssueTypes(project);
    const wanted = issueType ?? DEFAULT_ISSUE_TYPE;
    if (!types.includes(wanted))
      throw new TrackerError(`${project} has no issue type ${wanted}. It has: ${types.join(', ')}`);
  }

  /** Jira also finds an issue by the key that it had before it moved to another project. */
  async get(key: string): Promise<Issue> {
    const { project } = this.tracker;
    const issue = await this.http.get(`/issue/${key}?fields=status`, issueSchema);
    if (!issue.key.startsWith(`${project}-`))
      throw new TrackerError(`${key} has moved to ${issue.key}, which is not in ${project}`);
    return this.toIssue(issue);
  }

  async create(issue: NewIssue, marker: string): Promise<Issue> {
    const { project, issueType, labels } = this.tracker;
    await this.checkToken();
    const fields = {
      ...this.tracker.fields,
      project: { key: project },
      issuetype: { name: issueType ?? DEFAULT_ISSUE_TYPE },
      summary: issue.title,
      description: this.format(issue),
      labels: [...labels, marker],
    };
    return this.toIssue(await this.http.send('POST', '/issue', { fields }, keySchema));
  }

  async find(marker: string, { project }: SentRequest): Promise<Issue | undefined> {
    // A search finds nothing, and does not fail, if the caller may not see the project.
    await this.getIssueTypes(project);
    const query = new URLSearchParams({
      jql: `labels = "${marker}" ORDER BY created ASC`,
      fields: 'status',
      maxResults: '1',
    });
    const path = `${this.isCloud ? '/search/jql' : '/search'}?${query.toString()}`;
    const [found] = (await this.http.get(path, z.object({ issues: z.array(keySchema) }))).issues;
    return found && this.toIssue(found);
  }

  async comment(key: string, text: IssueText): Promise<void> {
    await this.checkToken();
    await this.http.send('POST', `/issue/${key}/comment`, { body: this.format(text) }, z.object({ id: z.string() }));
  }

  async setClosed(key: string, isClosed: boolean): Promise<void> {
    await this.checkToken();
    const { status } = (await this.http.get(`/issue/${key}?fields=status`, issueSchema)).fields;
    const { closeTransition } = this.tracker;
    const isInClosedStatus =
      status.statusCategory.key === 'done' || (isClosed && isSameName(status.name, closeTransition ?? ''));
    if (isInClosedStatus === isClosed) return;

    const path = `/issue/${key}/transitions`;
    const { transitions } = await this.http.get(
      `${path}?expand=transitions.fields`,
      z.object({ transitions: z.array(transitionSchema) }),
    );
    // Jira answers with an empty list, and no error, if the permission is missing.
    if (transitions.length === 0)
      throw new TrackerError(
        `${key} has no transitions from ${status.name}. Check that the token's account has the permission Transition issues`,
      );
    const transition = isClosed
      ? findClosingTransition(transitions, closeTransition)
      : findReopeningTransition(transitions);
    if (!transition) {
      const wanted = isClosed
        ? (closeTransition ?? 'that clearly means done (set closeTransition)')
        : 'that reopens it';
      const names = transitions.map(({ name }) => name).join(', ');
      throw new TrackerError(`${key} has no transition ${wanted}. From ${status.name}, it has: ${names}`);
    }
    const resolution = transition.fields?.resolution?.allowedValues?.find(({ name = '' }) => FIXED_NAMES.test(name));
    const fields = isClosed && resolution ? { resolution: { id: resolution.id } } : undefined;
    await this.http.send('POST', path, { transition: { id: transition.id }, fields }, z.null());
  }

  /** Jira can treat a caller with a bad token as anonymous, and then only says that the project does not exist. */
  private async checkToken(): Promise<void> {
    await this.http.get('/myself', z.object({}));
  }

  private async getIssueTypes(project: string): Promise<string[]> {
    await this.checkToken();
    const { issueTypes } = await this.http.get(
      `/project/${project}`,
      z.object({ issueTypes: z.array(z.object({ name: z.string() })) }),
    );
    return issueTypes.map(({ name }) => name);
  }

  private format(text: IssueText): object | string {
    return this.isCloud ? toAtlassianDocument(text) : toWikiMarkup(text);
  }

  private toIssue({ key }: { key: string }): Issue {
    return { key, url: `${this.tracker.url}/browse/${key}`, site: this.tracker.url };
  }
}

function findClosingTransition(transitions: readonly Transition[], wanted: string | null): Transition | undefined {
  if (wanted)
    return (
      transitions.find(({ name }) => isSameName(name, wanted)) ??
      transitions.find(({ to }) => isSameName(to.name, wanted))
    );
  const closing = transitions.filter(({ to }) => to.statusCategory.key === 'done');
  return closing.find(({ name }) => FIXED_NAMES.test(name)) ?? closing.find(({ to }) => FIXED_NAMES.test(to.name));
}

function findReopeningTransition(transitions: readonly Transition[]): Transition | undefined {
  const inCategory = (category: string): Transition | undefined =>
    transitions.find(({ to }) => to.statusCategory.key === category);
  return inCategory('new') ?? inCategory('indeterminate');
}
