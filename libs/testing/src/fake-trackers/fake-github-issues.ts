import type { Cleanup } from '@crowsnest/platform';
import { buildObject, NOT_FOUND, paginate } from '../fake-github/responses';
import { getGithubSchemas } from '../github-schemas';
import { FakeTracker, type TrackerRequest, type TrackerResponse } from './fake-tracker';

export interface FakeGithubIssue {
  readonly number: number;
  readonly title: string;
  readonly body: string | null;
  readonly labels: readonly string[];
  readonly comments: string[];
  readonly isPullRequest: boolean;
  state: string;
  stateReason: string | null;
  updatedAt: string;
}

interface IssueInput {
  readonly title?: string;
  readonly body?: string;
  readonly labels?: string[];
  readonly state?: string;
  readonly state_reason?: string;
}

const REPO = 'acme/ops';
const MAX_TITLE_CHARACTERS = 256;
const MAX_BODY_CHARACTERS = 65_536;

const invalid = (field: string, code: string): TrackerResponse => ({
  status: 422,
  body: { message: 'Validation Failed', errors: [{ resource: 'Issue', field, code }] },
});
const isLonger = (text: string | undefined, max: number): boolean => Array.from(text ?? '').length > max;

/** The issues of `acme/ops` on a GitHub Enterprise Server. Responses that violate GitHub's schemas are listed in `schemaErrors`. */
export class FakeGithubIssues extends FakeTracker {
  readonly issues: FakeGithubIssue[] = [];
  readonly schemaErrors: string[] = [];
  isPrivate = true;
  hasIssues = true;

  static start(cleanup: Cleanup, now = (): Date => new Date()): Promise<FakeGithubIssues> {
    return new FakeGithubIssues(now).listen(cleanup);
  }

  /** The body that adds it as a tracker. */
  get settings(): object {
    return { kind: 'github', url: this.url, token: this.token, project: REPO };
  }

  addIssue(fields: Partial<FakeGithubIssue> = {}): FakeGithubIssue {
    const issue = {
      number: this.issues.length + 1,
      title: 'An issue',
      body: null,
      labels: [],
      comments: [],
      isPullRequest: false,
      state: 'open',
      stateReason: null,
      updatedAt: this.now().toISOString(),
      ...fields,
    };
    this.issues.push(issue);
    return issue;
  }

  protected handle({ method, url, headers, body }: TrackerRequest): TrackerResponse {
    if (!headers['user-agent']) return { status: 403, body: { message: 'Request forbidden: no User-Agent' } };
    if (headers.authorization !== `Bearer ${this.token}`) return { status: 401, body: { message: 'Bad credentials' } };
    const [path, list, number, part = ''] =
      new RegExp(`^/api/v3/repos/${REPO}(/issues(?:/(\\d+)(/comments)?)?)?$`).exec(url.pathname) ?? [];
    if (!path) return NOT_FOUND;
    if (!list)
      return this.respond(
        'repos/get',
        200,
        buildObject('full-repository', { full_name: REPO, private: this.isPrivate, has_issues: this.hasIssues }),
      );
    if (!this.hasIssues) return { status: 410, body: { message: 'Issues are disabled for this repo' } };
    const input = body as IssueInput;
    if (isLonger(input.body, MAX_BODY_CHARACTERS)) return invalid('body', 'invalid');
    if (!number) return method === 'POST' ? this.create(input) : this.list(url);

    const issue = this.issues[Number(number) - 1];
    if (!issue) return NOT_FOUND;
    if (method === 'GET' && !part) return this.respond('issues/get', 200, this.present(issue));
    if (method === 'PATCH' && !part) return this.update(issue, input);
    if (method !== 'POST' || !part) return NOT_FOUND;
    if (!input.body) return invalid('body', 'missing_field');
    issue.updatedAt = this.now().toISOString();
    return this.respond(
      'issues/create-comment',
      201,
      buildObject('issue-comment', { id: issue.comments.push(input.body) }),
    );
  }

  private create({ title, body, labels = [] }: IssueInput): TrackerResponse {
    if (!title) return invalid('title', 'missing_field');
    if (isLonger(title, MAX_TITLE_CHARACTERS)) return invalid('title', 'invalid');
    return this.respond('issues/create', 201, this.present(this.addIssue({ title, body: body ?? null, labels })));
  }

  private update(issue: FakeGithubIssue, { state = issue.state, state_reason: reason }: IssueInput): TrackerResponse {
    if (!['open', 'closed'].includes(state)) return invalid('state', 'invalid');
    if (reason && !['completed', 'not_planned', 'duplicate', 'reopened'].includes(reason))
      return invalid('state_reason', 'invalid');
    Object.assign(issue, { state, stateReason: reason ?? null, updatedAt: this.now().toISOString() });
    return this.respond('issues/update', 200, this.present(issue));
  }

  /** Newest first. `since` is about the last update. */
  private list(url: URL): TrackerResponse {
    const state = url.searchParams.get('state') ?? 'open';
    const since = url.searchParams.get('since');
    const found = this.issues
      .filter(
        (issue) => [issue.state, 'all'].includes(state) && (!since || Date.parse(issue.updatedAt) >= Date.parse(since)),
      )
      .reverse();
    const { body, headers } = paginate('issues/list-for-repo', url, found, (issue) => this.present(issue));
    return { ...this.respond('issues/list-for-repo', 200, body), headers };
  }

  private present({ number, title, body, state, isPullRequest }: FakeGithubIssue): object {
    const url = `${this.url}/${REPO}/issues/${number}`;
    const pullRequest = { url, html_url: url, diff_url: null, patch_url: null };
    return buildObject('issue', {
      number,
      title,
      body,
      state,
      html_url: url,
      ...(isPullRequest && { pull_request: pullRequest }),
    });
  }

  private respond(operation: string, status: number, body: unknown): TrackerResponse {
    this.schemaErrors.push(...getGithubSchemas(operation).validateResponse(operation, status, body));
    return { status, body };
  }
}
