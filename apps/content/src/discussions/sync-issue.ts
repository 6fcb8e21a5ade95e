import type { EventResult } from '@crowsnest/bus';
import { CONTENT_LIMITS, truncate, type Ticket, type TicketEvent } from '@crowsnest/contracts';
import { Discussion, Issue } from '@crowsnest/entities';
import { findUser } from '../model/accounts';
import { createComment } from '../model/comment-changes';
import { SYSTEM_ACCOUNT } from '../model/incidents';
import type { RepoEdit } from '../model/repo-edit';
import { withState } from '../model/thread';
import { newThreadFields, putThread, saveThread, takeNumber } from '../model/threads.store';
import { applyPatch } from '../store/patch';
import { buildDiagnosisComment, buildEpisodeComment, buildIssueBody } from './discussion-text';

const AUTHOR = { username: SYSTEM_ACCOUNT.login };

export async function findIssue({ unit, repo }: RepoEdit, ticketId: string): Promise<Issue | undefined> {
  const link = await unit.get(Discussion, { ticket_id: ticketId });
  return link && unit.get(Issue, { scope: repo.scope, issue_number: link.issue_number });
}

/** Updates a ticket's issue from one of the ticket's events. Applying an event again changes nothing. */
export async function syncIssue(edit: RepoEdit, { ticket, change }: TicketEvent['data']): Promise<EventResult> {
  const { unit } = edit;
  const before = await findIssue(edit, ticket.id);
  if (before && ticket.version <= (before.ticket_version ?? 0)) return 'duplicate';

  const issue = before ?? (await newIssue(edit, ticket));
  // Until the tickets service has answered a person's edit, older events about the ticket must not undo that edit.
  const isAwaiting = issue.open_request !== undefined && (change.answers ?? 0) < issue.open_request;
  const shown = isAwaiting ? issue : await applyTicketState(ticket, issue, edit);
  const episode = ticket.episode?.number ?? 0;
  const opensEpisode = episode > (issue.ticket_episode ?? 0);
  // One headline for each episode keeps a long outage from filling the discussion.
  const headline = episode > (issue.diagnosed_episode ?? 0) && ticket.status === 'open' && ticket.diagnosis?.headline;
  if (before && shown === before && !opensEpisode && !headline && change.answers === undefined) return 'ignored';

  const syncFields = {
    ticket_version: ticket.version,
    ticket_episode: episode,
    diagnosed_episode: headline ? episode : issue.diagnosed_episode,
    open_request: isAwaiting ? issue.open_request : undefined,
  };
  const saved =
    before && shown === before
      ? { ...before, ...syncFields }
      : await saveThread(edit, before, { ...shown, ...syncFields });
  putThread(unit, saved);
  edit.change({});
  const paragraphs = [
    opensEpisode && buildEpisodeComment({ ticket, change }),
    headline && buildDiagnosisComment(headline),
  ];
  if (opensEpisode || headline) await createComment(edit, saved, AUTHOR, paragraphs.filter(Boolean).join('\n\n'));
  return 'applied';
}

async function newIssue(edit: RepoEdit, ticket: Ticket): Promise<Issue> {
  const link = await edit.unit.get(Discussion, { ticket_id: ticket.id });
  if (link) await edit.unit.guard(Issue, { scope: edit.repo.scope, issue_number: link.issue_number });
  const issue_number = await takeNumber(edit, 'Issue');
  edit.unit.put(Discussion, { ticket_id: ticket.id, issue_number });
  return {
    issue_number,
    ticket_id: ticket.id,
    ...(await newThreadFields(edit, AUTHOR, { title: getIssueTitle(ticket), body: buildIssueBody(ticket) })),
  };
}

/** Returns the same object if nothing changes. */
async function applyTicketState(ticket: Ticket, issue: Issue, edit: RepoEdit): Promise<Issue> {
  const assignee = ticket.assignee ? await findUser(edit.unit, ticket.assignee) : undefined;
  const named = applyPatch(issue, { title: getIssueTitle(ticket), assignees: assignee ? [assignee.username] : null });
  const state = ticket.status === 'open' ? 'open' : 'closed';
  return withState(named, { state, state_reason: ticket.mergedInto ? 'duplicate' : undefined }, edit);
}

function getIssueTitle({ title }: Ticket): string {
  return truncate(title, CONTENT_LIMITS.titleCharacters);
}
