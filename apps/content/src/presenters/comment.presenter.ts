import { getCommentList, type PRComment, type Repository } from '@crowsnest/entities';
import { getThreadNumber, isOnPull, type Comment } from '../model/comments.store';
import { getRepoAccess } from '../model/permissions';
import { presentLogin } from './account.presenter';
import { presentReactionCounts } from './reaction.presenter';
import { getRepoUrls } from './repo.presenter';
import { presentLinks } from './thread.presenter';
import { formatTime, toNodeId, type Json, type View } from './view';

export async function presentComment(view: View, repo: Repository, comment: Comment): Promise<Json> {
  const { id, author } = comment;
  const [user, { association }] = await Promise.all([
    presentLogin(view, author),
    getRepoAccess(view.reader, repo, author),
  ]);
  const urls = getRepoUrls(view, repo);
  const own =
    isOnPull(comment) && comment.file_path !== undefined
      ? presentLineFields(urls, comment)
      : presentConversationFields(urls, comment);
  return {
    id,
    body: comment.content,
    user,
    author_association: comment.author_association ?? association,
    created_at: formatTime(comment.created_at),
    updated_at: formatTime(comment.updated_at),
    reactions: presentReactionCounts(own.url, comment),
    ...own,
  };
}

/** `html` is the address of the repository's page. */
export function getCommentPageUrl(html: string, comment: Comment): string {
  const anchor = getCommentList(comment) === 'LINE' ? 'discussion_r' : 'issuecomment-';
  return `${html}/${isOnPull(comment) ? 'pull' : 'issues'}/${getThreadNumber(comment)}#${anchor}${comment.id}`;
}

type Urls = ReturnType<typeof getRepoUrls>;

function presentConversationFields({ url, html }: Urls, comment: Comment): Json & { url: string } {
  const number = getThreadNumber(comment);
  return {
    node_id: toNodeId('IssueComment', comment.id),
    url: `${url}/issues/comments/${comment.id}`,
    html_url: getCommentPageUrl(html, comment),
    issue_url: `${url}/issues/${number}`,
  };
}

function presentLineFields({ url, html }: Urls, comment: PRComment): Json & { url: string } {
  const { id, pr_number, line_number: line, start_line = null, position, commit_sha } = comment;
  const links = {
    self: `${url}/pulls/comments/${id}`,
    html: getCommentPageUrl(html, comment),
    pull_request: `${url}/pulls/${pr_number}`,
  };
  return {
    node_id: toNodeId('PullRequestReviewComment', id),
    url: links.self,
    html_url: links.html,
    pull_request_url: links.pull_request,
    _links: presentLinks(links),
    pull_request_review_id: null,
    in_reply_to_id: comment.in_reply_to,
    diff_hunk: '',
    path: comment.file_path,
    subject_type: (line ?? position) ? 'line' : 'file',
    side: comment.side ?? 'RIGHT',
    line,
    start_line,
    position,
    commit_id: commit_sha,
    original_line: line,
    original_start_line: start_line,
    original_position: position,
    original_commit_id: commit_sha,
  };
}
