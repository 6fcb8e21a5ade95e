/** Combines many notifications into one message. */
import { truncate, type Notice } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { isFixedByPass } from '../domain/ticket-failures';
import { buildMessage, type DatedNotice } from './message';
import type { Message } from './types';

type Category = Notice['event'] | 'recovery' | 'unfixed';

const MAX_LINES = 20;

const PHRASES: Readonly<Record<Category, readonly [one: string, many: string]>> = {
  broke: ['repository broke', 'repositories broke'],
  fixed: ['repository is fixed', 'repositories are fixed'],
  unfixed: ['repository no longer counts as red', 'repositories no longer count as red'],
  failure: ['repository has failures', 'repositories have failures'],
  reminder: ['ticket is still open', 'tickets are still open'],
  watch: ['watch has failed', 'watches have failed'],
  recovery: ['watch works again', 'watches work again'],
  signal: ['repository has a signal', 'repositories have signals'],
  release: ['repository has a release', 'repositories have releases'],
  prerelease: ['repository has a prerelease', 'repositories have prereleases'],
  cause: ['cause has changed', 'causes have changed'],
  digest: ['digest', 'digests'],
  test: ['test', 'tests'],
};

export function buildSummary(all: readonly DatedNotice[], base: string): Message {
  const counts = [...groupBy(all, getCategory)].map(([category, notices]) => {
    const { size } = new Set(notices.map(({ notice }) => notice.cause?.id ?? notice.repo));
    return `${size} ${PHRASES[category][size === 1 ? 0 : 1]}`;
  });
  // Watches come first, because a line that is cut off can be found in the list of tickets, and a watch cannot.
  const messages = [...all.filter(({ notice }) => notice.watch), ...all.filter(({ notice }) => !notice.watch)].map(
    (dated) => buildMessage(dated, base),
  );
  // If a line repeats, its last position is kept, so that the order shows the current state.
  const lines = [...new Set(messages.map(toSummaryLine).reverse())].reverse();
  const rest = lines.length - MAX_LINES;
  const hasOnePage = new Set(messages.map(({ links }) => links.at(-1)?.url)).size === 1;
  return {
    tone: messages.some(({ tone }) => tone === 'bad') ? 'bad' : (messages[0]?.tone ?? 'plain'),
    headline: counts.join(', '),
    lines: [...lines.slice(0, MAX_LINES).map((line) => `• ${line}`), ...(rest > 0 ? [`and ${rest} more`] : [])],
    links: (hasOnePage && messages.at(-1)?.links) || buildListLinks(all, base),
  };
}

function toSummaryLine({ headline, reason }: Message): string {
  return truncate(reason ? `${headline} – ${reason}` : headline, reason ? 135 : 120);
}

function getCategory({ notice: { event, watch, change } }: DatedNotice): Category {
  if (event === 'fixed' && !isFixedByPass(change)) return 'unfixed';
  return watch && !watch.failingSince ? 'recovery' : event;
}

function buildListLinks(all: readonly DatedNotice[], base: string): Message['links'] {
  const activity = { label: 'Open the activity', url: `${base}/activity` };
  const tickets = { label: 'Open the tickets', url: `${base}/` };
  if (all.every(({ notice }) => notice.activity)) return [activity];
  return all.some(({ notice }) => notice.activity) ? [activity, tickets] : [tickets];
}
