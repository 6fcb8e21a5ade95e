import { INCIDENTS, isSameName, type ContentEventData } from '@crowsnest/contracts';
import { toScope } from '@crowsnest/entities';
import type { Thread } from './thread';

export const INCIDENTS_SCOPE = toScope(INCIDENTS.owner, INCIDENTS.name);

/** Owns the repository of discussions, and writes there on behalf of tickets. The gateway reserves its name. */
export const SYSTEM_ACCOUNT = {
  id: '00000000-0000-4000-8000-000000000000',
  login: INCIDENTS.owner,
  role: 'member',
} as const;

export function isSystemAccount(login: string): boolean {
  return isSameName(login, SYSTEM_ACCOUNT.login);
}

export function getTicketId(thread: Thread): string | undefined {
  return 'ticket_id' in thread ? thread.ticket_id : undefined;
}

/**
 * Returns what the tickets service needs to know: that a discussion is new, or that a person changed its state or
 * assignees.
 */
export function getDiscussionEventData(
  before: Thread | undefined,
  after: Thread,
  { actor, editableTeams }: { actor: string | null; editableTeams?: readonly string[] },
): ContentEventData['discussion'] {
  const ticketId = getTicketId(after);
  if (!ticketId || !before) return ticketId ? { ticketId } : undefined;
  const oldAssignees = before.assignees ?? [];
  const newAssignees = after.assignees ?? [];
  const isMoved = after.status !== before.status;
  const isReassigned = oldAssignees.join() !== newAssignees.join();
  if (isSystemAccount(actor ?? '') || !(isMoved || isReassigned)) return undefined;
  return {
    ticketId,
    request: {
      status: isMoved ? (after.status === 'open' ? 'open' : 'done') : undefined,
      // A ticket has one assignee, so the person who was just added takes over.
      assignee: isReassigned
        ? (newAssignees.findLast((login) => !oldAssignees.includes(login)) ?? newAssignees[0] ?? null)
        : undefined,
      editableTeams: editableTeams?.slice(),
    },
  };
}
