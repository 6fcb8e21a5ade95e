import type { Cleanup } from '@crowsnest/platform';
import * as z from 'zod';
import { FakeTracker, type TrackerRequest, type TrackerResponse } from './fake-tracker';

interface Status {
  readonly name: string;
  readonly statusCategory: { readonly key: 'new' | 'indeterminate' | 'done' };
}

interface Transition {
  readonly id: string;
  readonly name: string;
  readonly to: Status;
  /** Whether its screen has the required field `resolution`. */
  readonly needsResolution?: boolean;
}

export interface FakeJiraIssue {
  readonly id: string;
  key: string;
  /** The key from before a move to another project. It still finds the issue, without a redirect. */
  formerKey?: string;
  readonly fields: Record<string, unknown>;
  readonly comments: unknown[];
  readonly createdAt: number;
  status: Status;
  resolution?: string;
}

const MAX_SUMMARY_LENGTH = 255;
const MAX_TEXT_LENGTH = 32_767;
/** Cloud's limit for one issue. */
const MAX_COMMENTS = 5_000;
const PROJECT = 'OPS';
const ISSUE_TYPES = ['Task', 'Bug'];
const SYSTEM_FIELDS = ['project', 'issuetype', 'summary', 'description', 'labels', 'priority', 'components'];
const RESOLUTIONS = [
  { id: '10001', name: "Won't Do" },
  { id: '10000', name: 'Done' },
];
const TO_DO: Status = { name: 'To Do', statusCategory: { key: 'new' } };

/** The part of the Atlassian Document Format that holds plain text. */
const textNode = z.strictObject({ type: z.literal('text'), text: z.string().min(1) });
const mark = z.union([
  z.strictObject({ type: z.enum(['strong', 'em', 'code']) }),
  z.strictObject({ type: z.literal('link'), attrs: z.object({ href: z.url() }) }),
]);
const documentSchema = z.strictObject({
  type: z.literal('doc'),
  version: z.literal(1),
  content: z.array(
    z.union([
      z.strictObject({
        type: z.literal('paragraph'),
        content: z.array(textNode.extend({ marks: z.array(mark).optional() })),
      }),
      z.strictObject({ type: z.literal('codeBlock'), content: z.array(textNode) }),
    ]),
  ),
});

const refuse = (status: number, message: string): TrackerResponse => ({
  status,
  body: { errorMessages: [message], errors: {} },
});
const refuseFields = (errors: object): TrackerResponse => ({ status: 400, body: { errorMessages: [], errors } });

/** Jira Cloud (version 3) or Data Center (version 2), with the one project `OPS`. */
export class FakeJira extends FakeTracker {
  readonly email = 'ci@acme.example';
  readonly issues: FakeJiraIssue[] = [];
  /** The names of the required custom fields, by their ids. */
  requiredFields: Record<string, string> = {};
  /** How long a new issue takes to appear in searches. */
  searchLagMs = 0;
  /** Whether the account has the permission Transition issues. */
  mayTransition = true;
  transitions: Transition[] = [
    { id: '11', name: 'Reopen', to: TO_DO },
    { id: '21', name: "Won't Do", to: { name: 'Declined', statusCategory: { key: 'done' } } },
    { id: '31', name: 'Finish', to: { name: 'Done', statusCategory: { key: 'done' } }, needsResolution: true },
  ];

  private constructor(
    readonly kind: 'jira' | 'jira-data-center',
    now: () => Date,
  ) {
    super(now);
  }

  static start(cleanup: Cleanup, kind: FakeJira['kind'] = 'jira', now = (): Date => new Date()): Promise<FakeJira> {
    return new FakeJira(kind, now).listen(cleanup);
  }

  /** The body that adds it as a tracker. */
  get settings(): object {
    const { kind, url, token, email } = this;
    return { kind, url, token, project: PROJECT, ...(this.isCloud && { email }) };
  }

  addIssue(fields: Record<string, unknown> = {}): FakeJiraIssue {
    const number = this.issues.length + 1;
    const issue = {
      id: String(10_000 + number),
      key: `${PROJECT}-${number}`,
      fields,
      comments: [],
      createdAt: this.now().getTime(),
      status: TO_DO,
    };
    this.issues.push(issue);
    return issue;
  }

  private get isCloud(): boolean {
    return this.kind === 'jira';
  }

  /** With rate limiting on, Data Center sends `Retry-After` with every answer. It is 0 while the caller has calls left. */
  protected override get commonHeaders(): Record<string, string> {
    return this.isCloud ? {} : { 'x-ratelimit-limit': '100', 'x-ratelimit-remaining': '99', 'retry-after': '0' };
  }

  protected handle({ method, url, headers, body }: TrackerRequest): TrackerResponse {
    const prefix = `/rest/api/${this.isCloud ? 3 : 2}`;
    if (!url.pathname.startsWith(prefix)) return { status: 404 };
    const call = `${method} ${url.pathname.slice(prefix.length)}`;
    const expected = this.isCloud
      ? `Basic ${Buffer.from(`${this.email}:${this.token}`).toString('base64')}`
      : `Bearer ${this.token}`;
    // A caller with a bad token is anonymous, and sees no project.
    const isKnown = headers.authorization === expected;

    if (call === 'GET /myself') return isKnown ? { body: { emailAddress: this.email, active: true } } : { status: 401 };
    if (call === 'GET /search' && this.isCloud)
      return refuse(410, 'The requested API has been removed. Please migrate to the /rest/api/3/search/jql API.');
    if (call === (this.isCloud ? 'GET /search/jql' : 'GET /search'))
      return this.search(url.searchParams, isKnown ? this.issues : []);
    if (call.startsWith('GET /project/')) {
      if (!isKnown || call !== `GET /project/${PROJECT}`)
        return refuse(404, `No project could be found with key '${call.split('/')[2]}'.`);
      return { body: { key: PROJECT, issueTypes: ISSUE_TYPES.map((name) => ({ name })) } };
    }
    if (call === 'POST /issue')
      return this.create((body as { fields?: Record<string, unknown> }).fields ?? {}, isKnown);

    const [, key = '', part = ''] = /^\w+ \/issue\/([^/]+)(.*)/.exec(call) ?? [];
    const issue = isKnown
      ? this.issues.find((other) => [other.id, other.key, other.formerKey].includes(key.toUpperCase()))
      : undefined;
    if (!issue) return refuse(404, 'Issue does not exist or you do not have permission to see it.');
    switch (`${method} ${part}`) {
      case 'GET ':
        return { body: { id: issue.id, key: issue.key, fields: { status: issue.status } } };
      case 'POST /comment':
        return this.comment(issue, (body as { body?: unknown }).body);
      case 'GET /transitions':
        return this.listTransitions(issue, url.searchParams.get('expand') === 'transitions.fields');
      case 'POST /transitions':
        return this.transition(issue, body as object);
      default:
        return { status: 405 };
    }
  }

  private create(fields: Record<string, unknown>, isKnown: boolean): TrackerResponse {
    const {
      project,
      issuetype,
      summary = '',
      description,
      labels = [],
    } = fields as {
      project?: { key?: string };
      issuetype?: { name?: string };
      summary?: string;
      description?: unknown;
      labels?: string[];
    };
    const errors: Record<string, string> = {};
    if (!isKnown || project?.key !== PROJECT) errors.project = 'valid project is required';
    if (!ISSUE_TYPES.includes(issuetype?.name ?? '')) errors.issuetype = 'Specify a valid issue type';
    if (!summary.trim()) errors.summary = 'You must specify a summary of the issue.';
    if (summary.length > MAX_SUMMARY_LENGTH) errors.summary = "Summary can't exceed 255 characters.";
    if (/[\r\n]/.test(summary)) errors.summary = 'The summary is invalid because it contains newline characters.';
    if (labels.some((label) => /\s/.test(label) || label.length > 255)) errors.labels = 'The label is invalid.';
    const textError = description === undefined ? undefined : this.checkText(description);
    if (textError) errors.description = textError;
    for (const [id, name] of Object.entries(this.requiredFields))
      if (!(id in fields)) errors[id] = `${name} is required.`;
    for (const id of Object.keys(fields)) {
      if (!SYSTEM_FIELDS.includes(id) && !(id in this.requiredFields))
        errors[id] = `Field '${id}' cannot be set. It is not on the appropriate screen, or unknown.`;
    }
    if (Object.keys(errors).length > 0) return refuseFields(errors);
    const { id, key } = this.addIssue(fields);
    return { status: 201, body: { id, key, self: `${this.url}/rest/api/latest/issue/${id}` } };
  }

  private comment(issue: FakeJiraIssue, text: unknown): TrackerResponse {
    if (this.isCloud && issue.comments.length >= MAX_COMMENTS) return refuse(413, 'The issue has too many comments.');
    const error = this.checkText(text);
    return error ? refuseFields({ comment: error }) : { status: 201, body: { id: String(issue.comments.push(text)) } };
  }

  private checkText(text: unknown): string | undefined {
    if (this.isCloud && !documentSchema.safeParse(text).success)
      return 'Operation value must be an Atlassian Document (see the Atlassian Document Format)';
    if (!this.isCloud && typeof text !== 'string') return 'Operation value must be a string';
    const { length } = typeof text === 'string' ? text : JSON.stringify(text);
    return length > MAX_TEXT_LENGTH
      ? 'The entered text is too long. It exceeds the allowed limit of 32,767 characters.'
      : undefined;
  }

  /** It knows only searches by label. Cloud pages by token, and returns only ids unless fields are asked for. */
  private search(query: URLSearchParams, visible: readonly FakeJiraIssue[]): TrackerResponse {
    const label = /^labels = "([^"]+)"( ORDER BY created ASC)?$/.exec(query.get('jql') ?? '')?.[1];
    if (!label) return refuse(400, 'Error in the JQL Query');
    const found = visible.filter(
      ({ fields, createdAt }) =>
        (fields.labels as string[] | undefined)?.includes(label) &&
        createdAt + this.searchLagMs <= this.now().getTime(),
    );
    const startAt = Number(query.get(this.isCloud ? 'nextPageToken' : 'startAt'));
    const maxResults = Math.min(this.isCloud ? 5_000 : 1_000, Number(query.get('maxResults') ?? 50));
    const end = startAt + maxResults;
    const issues = found
      .slice(startAt, end)
      .map(({ id, key, status }) => (this.isCloud && !query.has('fields') ? { id } : { id, key, fields: { status } }));
    if (!this.isCloud) return { body: { startAt, maxResults, total: found.length, issues } };
    return {
      body: end < found.length ? { issues, isLast: false, nextPageToken: String(end) } : { issues, isLast: true },
    };
  }

  private getAvailable({ status }: FakeJiraIssue): Transition[] {
    return this.transitions.filter(({ to }) => this.mayTransition && to.name !== status.name);
  }

  private listTransitions(issue: FakeJiraIssue, withFields: boolean): TrackerResponse {
    const resolution = { required: true, name: 'Resolution', allowedValues: RESOLUTIONS };
    const transitions = this.getAvailable(issue).map(({ needsResolution, ...transition }) => ({
      ...transition,
      ...(withFields && { fields: needsResolution ? { resolution } : {} }),
    }));
    return { body: { transitions } };
  }

  private transition(
    issue: FakeJiraIssue,
    body: { transition?: { id?: string }; fields?: { resolution?: { id?: string } } },
  ): TrackerResponse {
    if (!this.isCloud && !this.transitions.some(({ id }) => id === body.transition?.id))
      return refuse(500, 'Internal server error');
    const transition = this.getAvailable(issue).find(({ id }) => id === body.transition?.id);
    if (!transition) return refuse(400, `Transition id '${body.transition?.id}' is not valid for this issue.`);
    const resolution = RESOLUTIONS.find(({ id }) => id === body.fields?.resolution?.id)?.name;
    if (transition.needsResolution && !resolution) return refuseFields({ resolution: 'Resolution is required.' });
    if (!transition.needsResolution && body.fields?.resolution)
      return refuseFields({
        resolution: "Field 'resolution' cannot be set. It is not on the appropriate screen, or unknown.",
      });
    Object.assign(issue, { status: transition.to, resolution });
    return { status: 204 };
  }
}
