import {
  DEFAULT_PRIORITY,
  describeSuspects,
  describeUnfixed,
  getPriority,
  isStartUnknown,
  shortCommit,
  SOURCES,
  truncate,
  type HistoryEntry,
  type Notice,
  type RedWorkflow,
  type Ticket,
} from '@crowsnest/contracts';
import { findRedWorkflow } from '../domain/red-workflow';
import { isFixedByPass } from '../domain/ticket-failures';
import { describeElapsed } from './text';
import type { Message } from './types';

/** A phone shows no more, and the ticket has the rest. */
const MAX_DETAIL_CHARACTERS = 700;

export function buildTicketMessage(
  { event, change, leftCause }: Notice,
  ticket: Ticket,
  now: string,
  base: string,
): Message {
  const page = { label: 'Open the ticket', url: `${base}/tickets/${ticket.id}` };
  const linksWith = (url: string | null | undefined): Message['links'] =>
    url ? [{ label: 'Open the run', url }, page] : [page];
  const priority = getPriority(ticket);
  const owners = [
    priority !== DEFAULT_PRIORITY && `Priority: ${priority}`,
    ticket.team && `Team: ${ticket.team}`,
    ticket.assignee && `Assignee: ${ticket.assignee}`,
  ]
    .filter(Boolean)
    .join(' · ');
  const red = ticket.redWorkflows
    .map(({ workflowName }) => workflowName)
    .filter(Boolean)
    .join(', ');
  const notes = ticket.redWorkflows.flatMap(({ note }) => (note ? `${note}.` : []));
  if (event === 'fixed') {
    return {
      tone: isFixedByPass(change) ? 'good' : 'plain',
      headline: `${ticket.repo}${describeEnd(change)}`,
      lines: [describeFix(ticket, change), owners],
      links: linksWith(change?.pass?.runUrl),
    };
  }
  if (event === 'reminder') {
    const state = ticket.redSince
      ? `Red for ${isStartUnknown(ticket) ? 'at least ' : ''}${describeElapsed(ticket.redSince, now)}${red && `: ${red}`}`
      : 'Its workflows pass, so it can be resolved.';
    const headline = `${ticket.repo} has been open for ${describeElapsed(ticket.episode?.openedAt ?? ticket.createdAt, now)}`;
    return {
      tone: 'plain',
      headline,
      lines: [state, ...notes, describeFirstRed(ticket.redWorkflows[0]), owners],
      links: linksWith(ticket.redWorkflows[0]?.runUrl),
    };
  }
  const { message, runUrl, workflowName, branch, commit } = change?.run ?? findRedFailure(ticket);
  // A run's message is about its own workflow, whatever else is red.
  const name = change?.run ? workflowName : red || workflowName;
  return {
    tone: 'bad',
    headline: `${ticket.repo} ${leftCause ? 'is still red' : event === 'broke' ? 'broke' : 'failed'}${name ? `: ${name}` : ''}`,
    lines: [
      leftCause
        ? 'The cause that it was in no longer explains it.'
        : describeBreak(change, findRedFailure(ticket).source),
      ...(change?.run ? [] : notes),
      truncate(message ?? '', MAX_DETAIL_CHARACTERS),
      [branch, commit && shortCommit(commit)].filter(Boolean).join(' at '),
      describeFirstRed(findRedWorkflow(ticket, change?.run)),
      owners,
    ],
    links: linksWith(runUrl),
  };
}

type Failure = Partial<Record<'source' | 'message' | 'runUrl' | 'workflowName' | 'branch' | 'commit', string | null>>;

/** The ticket shows its latest failure, whose workflow may have passed since. */
function findRedFailure(ticket: Ticket): Failure {
  const { redWorkflows, source, workflowName } = ticket;
  const isStillRed = redWorkflows.some((red) => red.source === source && red.workflowName === workflowName);
  return isStillRed ? ticket : (redWorkflows[0] ?? ticket);
}

function describeFirstRed(red: RedWorkflow | undefined): string {
  const suspects = red && describeSuspects(red);
  if (!suspects) return '';
  const { firstRedCommit: commit, lastGreenCommit } = red;
  const where = commit ? ` at ${shortCommit(commit)}${commit === lastGreenCommit ? ', which passed before' : ''}` : '';
  return `Suspects (first red${where}): ${suspects}`;
}

/** Explains a break that was not caused by a run. */
function describeBreak(change: HistoryEntry | undefined, source: Failure['source']): string {
  if (change?.type === 'unsnoozed') return 'It broke while the ticket was snoozed.';
  if (!change || change.run) return '';
  if (change.via === 'watch') return `${source === SOURCES.gitlabCi ? 'GitLab' : 'GitHub'} shows it as red.`;
  return change.type === 'reopened' && change.actor ? `${change.actor} reopened the ticket.` : '';
}

function describeEnd(change: HistoryEntry | undefined): string {
  if (isFixedByPass(change)) return ' is fixed';
  const { reason, by, workflows = [] } = change?.unfixed ?? {};
  if (change?.type === 'resolved' && !change.reason) return ` was resolved by ${change.actor ?? 'someone'}`;
  return by && reason ? `: ${by} ${reason} ${workflows.join(', ')}` : ' no longer counts as red';
}

function describeFix({ status }: Ticket, change: HistoryEntry | undefined): string {
  if (change?.reason === 'retired') return 'The repository was archived or deleted.';
  if (change?.unfixed) return describeUnfixed(change.unfixed);
  if (change?.type === 'resolved' && !change.reason) return `${change.actor ?? 'Someone'} resolved the ticket.`;
  const why = change?.pass
    ? `${change.pass.workflowName ?? 'Its workflow'} passes again.`
    : 'No workflow counts as red any more.';
  return status === 'open' ? `${why} The ticket stays open until someone resolves it.` : why;
}
