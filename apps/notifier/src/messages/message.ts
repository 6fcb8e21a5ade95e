/** Builds the text of a notification. Each transport escapes it in its own way. */
import {
  DEFAULT_PRIORITY,
  describeActivity,
  describeDuration,
  describeSuspects,
  describeUnfixed,
  getPriority,
  getRedFailure,
  isStartUnknown,
  shortCommit,
  SOURCES,
  truncate,
  type Activity,
  type HistoryEntry,
  type Notice,
  type RedWorkflow,
  type Ticket,
} from '@crowsnest/contracts';
import { secondsBetween } from '@crowsnest/utils';
import { findRedWorkflow } from '../domain/red-workflow';
import { buildCauseMessage } from './cause-message';
import { buildDigestMessage } from './digest-message';
import type { Message } from './types';

export interface DatedNotice {
  readonly notice: Notice;
  readonly createdAt: string;
}

/** A phone shows no more, and the ticket has the rest. */
const MAX_DETAIL_CHARACTERS = 700;

export function buildMessage({ notice, createdAt }: DatedNotice, base: string): Message {
  const { tone, headline, lines, links } = buildRawMessage(notice, createdAt, base);
  const reason = findReason(notice);
  return {
    tone,
    headline: toSingleLine(headline),
    lines: [reason ?? '', ...lines].filter(Boolean).map(stripControlCharacters),
    reason: reason && toSingleLine(reason),
    logLines: notice.diagnosis?.lines.map(stripControlCharacters),
    links,
  };
}

export function toPlainText({ headline, lines, logLines = [], links }: Message): string {
  return [
    headline,
    lines.join('\n'),
    logLines.map((line) => `    ${line}`).join('\n'),
    links.map(({ label, url }) => `${label}:\n${url}`).join('\n\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The ticket's own diagnosis is of its latest failure, which need not be the one that the message is about. */
function findReason({ event, ticket, change, diagnosis }: Notice): string | undefined {
  if (!ticket || event === 'fixed') return undefined;
  if (diagnosis?.headline) return diagnosis.headline;
  if (!change?.run) return ticket.redWorkflows.length > 0 ? getRedFailure(ticket).diagnosis?.headline : undefined;
  const isAboutLatest = change.run.runId === ticket.runId && (change.run.workflowName ?? null) === ticket.workflowName;
  return isAboutLatest ? ticket.diagnosis?.headline : undefined;
}

function buildRawMessage(notice: Notice, now: string, base: string): Message {
  const { ticket, cause, watch, activity } = notice;
  if (ticket) return buildTicketMessage(notice, ticket, now, base);
  if (cause) return buildCauseMessage(cause, now, base);
  if (activity) return buildActivityMessage(activity, base);
  if (notice.digest) return buildDigestMessage(notice.digest, base);
  if (!watch)
    return {
      tone: 'plain',
      headline: 'This is a test from Crowsnest',
      lines: ['The channel works.'],
      links: [{ label: 'Open Crowsnest', url: `${base}/` }],
    };
  const links = [{ label: 'Open the watches', url: `${base}/settings/watches` }] as const;
  if (!watch.failingSince)
    return { tone: 'good', headline: `The watch on ${watch.target} works again`, lines: [], links };
  const lines = [watch.error ?? '', 'Until it works again, failures there may go unseen.'];
  return {
    tone: 'bad',
    headline: `The watch on ${watch.target} has failed for ${describeElapsed(watch.failingSince, now)}`,
    lines,
    links,
  };
}

function buildTicketMessage({ event, change, leftCause }: Notice, ticket: Ticket, now: string, base: string): Message {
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

/** Only a passing run fixes anything. */
export function isFixedByPass(change: HistoryEntry | undefined): boolean {
  return change?.pass !== undefined && !change.unfixed;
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

function buildActivityMessage(activity: Activity, base: string): Message {
  const { type, githubRepoId } = activity;
  const { headline, detail } = describeActivity(activity);
  return {
    tone: ['spike', 'breakout', 'coldStart', 'newcomer'].includes(type) ? 'good' : 'plain',
    headline,
    lines: [detail],
    links: [{ label: 'Open its momentum', url: `${base}/momentum/${githubRepoId}` }],
  };
}

function describeElapsed(since: string, now: string): string {
  const seconds = secondsBetween(since, now);
  return describeDuration(seconds < 60 ? seconds : seconds - (seconds % 60));
}

/** Also strips the Unicode marks that change the direction of text. */
export function stripControlCharacters(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069]/gu, ' ');
}

export function toSingleLine(text: string): string {
  return stripControlCharacters(text).replace(/\s+/g, ' ');
}
