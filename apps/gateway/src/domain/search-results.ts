import {
  getDiagnosisText,
  getTicketText,
  type Diagnosis,
  type LoadedThread,
  type SearchResult,
  type Snippet,
  type ThreadHit,
  type Ticket,
} from '@crowsnest/contracts';
import { toSnippet } from './snippet';

export function presentThreadResult(
  { kind, number }: ThreadHit,
  { repo, issue, comment }: LoadedThread,
  texts: readonly string[],
): SearchResult {
  return {
    kind,
    id: `${repo}#${number}`,
    repo,
    number,
    title: issue.title,
    state: issue.pull_request?.merged_at ? 'merged' : issue.state,
    updatedAt: new Date(issue.updated_at).toISOString(),
    url: comment?.url ?? issue.html_url,
    discussionUrl: null,
    runUrl: null,
    snippet: toBestSnippet([comment?.body, issue.body, issue.title], texts),
  };
}

export function presentTicketResult(ticket: Ticket, texts: readonly string[], publicUrl: string): SearchResult {
  const { id, repo, title, status, updatedAt, runUrl } = ticket;
  return {
    kind: 'ticket',
    id,
    repo,
    number: null,
    title,
    updatedAt,
    runUrl,
    state: status === 'open' ? 'open' : 'closed',
    ...getTicketLinks(ticket, publicUrl),
    snippet: toBestSnippet([getTicketText(ticket), title], texts),
  };
}

/** A log can arrive without its run, and its repository may then have no ticket. */
export function presentDiagnosisResult(
  diagnosis: Diagnosis,
  ticket: Ticket | undefined,
  texts: readonly string[],
  publicUrl: string,
): SearchResult {
  const { id, repo, headline, runId, updatedAt, jobUrl } = diagnosis;
  return {
    kind: 'diagnosis',
    id,
    repo,
    number: null,
    state: null,
    updatedAt,
    runUrl: jobUrl,
    title: headline ?? `Run ${runId}`,
    ...(ticket
      ? getTicketLinks(ticket, publicUrl)
      : { url: `${publicUrl}/fleet/${encodeURI(repo)}`, discussionUrl: null }),
    snippet: toSnippet(getDiagnosisText(diagnosis), texts),
  };
}

function getTicketLinks({ id, discussion }: Ticket, publicUrl: string): Pick<SearchResult, 'url' | 'discussionUrl'> {
  return {
    url: `${publicUrl}/tickets/${id}`,
    discussionUrl: discussion && `${publicUrl}/repos/${discussion.repo}/issues/${discussion.number}`,
  };
}

/** Uses the first source that has a match, or else the first. */
function toBestSnippet(sources: readonly (string | null | undefined)[], texts: readonly string[]): Snippet {
  const snippets = sources.flatMap((source) => (source ? [toSnippet(source, texts)] : []));
  return snippets.find((parts) => parts.some(({ isMatch }) => isMatch)) ?? snippets[0] ?? [];
}
