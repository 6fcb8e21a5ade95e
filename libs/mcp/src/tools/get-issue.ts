import { ROUTES } from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut } from '../answer';
import { describeAccount, getIssueOrDiscussion, type Comment, type Issue } from '../lookups';
import { defineTool, optional, READS_ONLY, textArgument } from '../tool';

const COMMENTS_PER_PAGE = 10;
const MAX_BODY_CHARACTERS = 5_000;
const MAX_COMMENT_CHARACTERS = 1_200;

interface Repository {
  readonly mirror_url: string | null;
  readonly mirror_synced_at?: string | null;
}

export const getIssue = defineTool({
  name: 'get_issue',
  title: 'Read an issue',
  description: `Reads an issue or a pull request that Crowsnest hosts or mirrors from GitHub, with its latest ${COMMENTS_PER_PAGE} comments. It has no diffs or comments on lines. Given a ticket, it reads the ticket's discussion.`,
  annotations: READS_ONLY,
  input: z.strictObject({
    issue: textArgument.describe(
      "`acme/api#12`, its link on GitHub or on Crowsnest, or a ticket's repository or link.",
    ),
    page: optional(z.coerce.number().int().min(1).max(1_000)).describe(
      'Page 2 has the comments before those of page 1.',
    ),
  }),
  async run({ issue: input, page = 1 }, { api }) {
    const { repo, params, issue } = await getIssueOrDiscussion(api, input);
    const query = { direction: 'desc', per_page: COMMENTS_PER_PAGE, page };
    const [comments, { mirror_url: upstream, mirror_synced_at: syncedAt }] = await Promise.all([
      api.call(ROUTES['issues/list-comments'], { params, query }) as Promise<Comment[]>,
      api.call(ROUTES['repos/get'], { params }) as Promise<Repository>,
    ]);
    const kind = issue.pull_request ? 'pull request' : 'issue';
    return {
      summary: [
        `The ${kind} is ${issue.pull_request?.merged_at ? 'merged' : issue.state}, and has ${count(issue.comments, 'comment')}.`,
        describePage(issue.comments, page),
        upstream !== null &&
          `It is a read-only copy from GitHub, ${syncedAt ? `as of ${syncedAt}` : 'whose import is not complete, so comments may be missing'}.`,
      ],
      data: {
        issue: presentIssue(repo, issue),
        mirrorOf: upstream,
        body: cut(issue.body, MAX_BODY_CHARACTERS),
        comments: comments.toReversed().map(({ user, created_at, body }) => ({
          author: describeAccount(user),
          at: created_at,
          body: cut(body, MAX_COMMENT_CHARACTERS),
        })),
      },
    };
  },
});

function describePage(total: number, page: number): string | undefined {
  if (page === 1 && total <= COMMENTS_PER_PAGE) return undefined;
  const last = total - (page - 1) * COMMENTS_PER_PAGE;
  if (last < 1) return 'This page has no comments. Ask for a lower one.';
  const first = Math.max(1, last - COMMENTS_PER_PAGE + 1);
  return `The comments are cut to numbers ${first} to ${last}.${first > 1 ? ` Page ${page + 1} has earlier ones.` : ''}`;
}

function presentIssue(repo: string, issue: Issue): object {
  return {
    reference: `${repo}#${issue.number}`,
    title: issue.title,
    author: describeAccount(issue.user),
    createdAt: issue.created_at,
    labels: issue.labels.map(({ name }) => name),
    assignees: issue.assignees.map(describeAccount),
    milestone: issue.milestone?.title,
    url: issue.html_url,
  };
}
