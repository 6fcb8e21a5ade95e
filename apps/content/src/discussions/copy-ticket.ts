import type { EventResult } from '@crowsnest/bus';
import { CONTENT_LIMITS, truncate, type Ticket, type TicketEvent } from '@crowsnest/contracts';
import { Discussion, Issue } from '@crowsnest/entities';
import { findUser } from '../accounts/account';
import { commentOn } from '../comments/comments.service';
import type { RepoEdit } from '../repos/repo-edit';
import { patched } from '../store/patch';
import { withState } from '../threads/thread';
import { newThreadFields, putThread, saveThread, takeNumber } from '../threads/threads.store';
import { SYSTEM_ACCOUNT } from './incidents';
import { bodyOf, openingOf } from './wording';

const AUTHOR = { username: SYSTEM_ACCOUNT.login };

/** Brings a ticket's issue into line with one of its events. An event that has been applied changes nothing. */
export async function copyTicket(edit: RepoEdit, { ticket, change }: TicketEvent['data']): Promise<EventResult> {
  const { work, repo } = edit;
  const link = await work.get(Discussion, { ticket_id: ticket.id });
  const before = link && (await work.get(Issue, { scope: repo.scope, issue_number: link.issue_number }));
  if (before && ticket.version <= (before.ticket_version ?? 0)) return 'duplicate';

  const issue = before ?? (await newIssue(edit, ticket));
  // Until a person's edit has been answered, older news of the ticket must not undo it.
  const isAwaiting = issue.open_request !== undefined && (change.answers ?? 0) < issue.open_request;
  const shown = isAwaiting ? issue : await withStateOf(ticket, issue, edit);
  const episode = ticket.episode?.number ?? 0;
  const opensEpisode = episode > (issue.ticket_episode ?? 0);
  if (before && shown === before && !opensEpisode && change.answers === undefined) return 'ignored';

  const marks = {
    ticket_version: ticket.version,
    ticket_episode: episode,
    open_request: isAwaiting ? issue.open_request : undefined,
  };
  const saved =
    before && shown === before ? { ...before, ...marks } : await saveThread(edit, before, { ...shown, ...marks });
  putThread(work, saved);
  edit.change({});
  if (opensEpisode) await commentOn(edit, saved, AUTHOR, openingOf({ ticket, change }));
  return 'applied';
}

async function newIssue(edit: RepoEdit, ticket: Ticket): Promise<Issue> {
  const issue_number = await takeNumber(edit, 'Issue');
  edit.work.put(Discussion, { ticket_id: ticket.id, issue_number });
  return {
    issue_number,
    ticket_id: ticket.id,
    ...(await newThreadFields(edit, AUTHOR, { title: titleOf(ticket), body: bodyOf(ticket) })),
  };
}

/** Returns the very same issue if nothing changes. */
async function withStateOf(ticket: Ticket, issue: Issue, edit: RepoEdit): Promise<Issue> {
  const assignee = ticket.assignee ? await findUser(edit.work, ticket.assignee) : undefined;
  const named = patched(issue, { title: titleOf(ticket), assignees: assignee ? [assignee.username] : null });
  const state = ticket.status === 'open' ? 'open' : 'closed';
  return withState(named, { state, state_reason: ticket.mergedInto ? 'duplicate' : undefined }, edit);
}

function titleOf({ title }: Ticket): string {
  return truncate(title, CONTENT_LIMITS.titleCharacters);
}
