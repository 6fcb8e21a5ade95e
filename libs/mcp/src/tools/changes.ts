import { isSameName, ME, NOBODY, ROUTES } from '@crowsnest/contracts';
import * as z from 'zod';
import { count, ToolError, type Answer } from '../answer';
import {
  describeAccount,
  getIssue,
  getIssueOrDiscussion,
  getTicket,
  targetArgument,
  type Comment,
  type FoundIssue,
  type Issue,
} from '../lookups';
import { parseIssueReference, unwrap } from '../references';
import { defineTool, textArgument, type ToolContext } from '../tool';

export const addComment = defineTool({
  name: 'add_comment',
  title: 'Comment',
  description:
    "Adds a comment, as the caller, to a ticket's discussion or to a hosted issue or pull request. Those who are mentioned are notified. Mirrors of GitHub are read-only.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
  input: z.strictObject({ target: targetArgument, body: z.string().min(1).describe('The comment, in Markdown.') }),
  async run({ target, body }, { api }) {
    const { repo, params, issue } = await getIssueOrDiscussion(api, target);
    const comment = (await api.call(ROUTES['issues/create-comment'], { params, body: { body } })) as Comment;
    return { summary: ['The comment was added.'], data: { issue: `${repo}#${issue.number}`, url: comment.html_url } };
  },
});

export const assign = defineTool({
  name: 'assign',
  title: 'Assign',
  description:
    'Makes one person the assignee of a ticket, or of a hosted issue or pull request, in place of whoever was assigned.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.strictObject({
    target: targetArgument,
    assignee: textArgument.nullable().describe('A login, `@me` for the caller, or `@none` to unassign.'),
  }),
  async run({ target, assignee: input }, context) {
    const { api } = context;
    const assignee = toLogin(input, context);
    const summary = [assignee === null ? 'Nobody is assigned now.' : 'The assignee is set.'];
    const reference = parseIssueReference(target);
    if (!reference) {
      const { id } = await getTicket(api, target);
      const ticket = await api.call(ROUTES.updateTicket, { params: [id], body: { assignee } });
      return { summary, data: { ticket: ticket.repo, assignee: ticket.assignee } };
    }

    const { repo, params, issue: before } = await getIssue(api, reference);
    const wanted = assignee === null ? [] : [assignee];
    // An update alone would keep an assignee from GitHub who has the same login.
    if (before.assignees.some(({ login, placeholder }) => placeholder && isSameName(login, assignee ?? '')))
      await api.call(ROUTES['issues/add-assignees'], { params, body: { assignees: wanted } });
    const issue = (await api.call(ROUTES['issues/update'], { params, body: { assignees: wanted } })) as Issue;
    const data = { issue: `${repo}#${issue.number}`, assignees: issue.assignees.map(describeAccount) };
    // As on GitHub, an author without the permission gets no error, and the field is ignored.
    if (!isSameName(data.assignees.join(), wanted.join()))
      throw new ToolError(
        'Nothing was changed, because assigning needs the permission `triage` in this repository.',
        data,
      );
    return { summary, data };
  },
});

export const resolve = defineTool({
  name: 'resolve',
  title: 'Resolve',
  description:
    'Resolves a ticket, or closes a hosted issue. It does not fix the build: the repository leaves the list of red ones until its next failure reopens the ticket. Use it only if the user asks for that.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.strictObject({ target: targetArgument }),
  async run({ target }, context) {
    const reference = parseIssueReference(target);
    return reference ? closeIssue(await getIssue(context.api, reference), context) : resolveTicket(target, context);
  },
});

function toLogin(input: string | null, { login }: ToolContext): string | null {
  const name = unwrap(input ?? NOBODY);
  if (isSameName(name, NOBODY)) return null;
  return isSameName(name, ME) || isSameName(name, 'me') ? login : name.replace(/^@/, '');
}

async function resolveTicket(target: string, { api }: ToolContext): Promise<Answer> {
  const { id, repo, status, redWorkflowCount } = await getTicket(api, target);
  if (status === 'done') return { summary: ['The ticket was already resolved.'], data: { ticket: repo } };
  await api.call(ROUTES.updateTicket, { params: [id], body: { status: 'done' } });
  return {
    summary: [
      'The ticket is resolved.',
      redWorkflowCount > 0 &&
        `Warning: ${count(redWorkflowCount, 'workflow still fails', 'workflows still fail')}. The next failure will reopen the ticket.`,
    ],
    data: { ticket: repo },
  };
}

async function closeIssue({ repo, params, issue }: FoundIssue, { api }: ToolContext): Promise<Answer> {
  if (issue.pull_request) throw new ToolError('That is a pull request. This tool closes only tickets and issues.');
  const data = { issue: `${repo}#${issue.number}` };
  if (issue.state === 'closed') return { summary: ['The issue was already closed.'], data };
  await api.call(ROUTES['issues/update'], { params, body: { state: 'closed' } });
  return { summary: ['The issue is closed.'], data };
}
