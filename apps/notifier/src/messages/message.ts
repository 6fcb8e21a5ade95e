/** Builds the text of a notification. Each transport escapes it in its own way. */
import { describeActivity, getRedFailure, type Activity, type Notice } from '@crowsnest/contracts';
import { buildCauseMessage } from './cause-message';
import { buildDigestMessage } from './digest-message';
import { describeElapsed, stripControlCharacters, toSingleLine } from './text';
import { buildTicketMessage } from './ticket-message';
import type { Message } from './types';

export interface DatedNotice {
  readonly notice: Notice;
  readonly createdAt: string;
}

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
  if (watch) return buildWatchMessage(watch, now, base);
  return {
    tone: 'plain',
    headline: 'This is a test from Crowsnest',
    lines: ['The channel works.'],
    links: [{ label: 'Open Crowsnest', url: `${base}/` }],
  };
}

function buildWatchMessage(watch: NonNullable<Notice['watch']>, now: string, base: string): Message {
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
