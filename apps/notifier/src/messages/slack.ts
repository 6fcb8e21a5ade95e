import { escapeAndTruncate } from './escape-and-truncate';
import type { Message } from './types';

const MAX_SECTION = 3_000;
const MAX_HEADER = 150;
const ICONS = { bad: '🔴', good: '✅', plain: '🔔' };

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Slack's markup has no escape for `*` or `_`, so text from outside goes only into plain blocks. */
export function toSlackBody({ tone, headline, reason, lines, logLines = [], links }: Message): object {
  const plain = (text: string, maxLength: number): object => ({
    type: 'plain_text',
    text: escapeAndTruncate(text, maxLength, escape),
    emoji: false,
  });
  const linked = links.map(({ label, url }) => `<${escape(url.replaceAll('|', '%7C'))}|${label}>`);
  // A link that does not fit is left out, because a truncated one would be broken.
  while (linked.join(' · ').length > MAX_SECTION) linked.shift();
  return {
    // Phones show this in the notification.
    text: escapeAndTruncate(reason ? `${headline}\n${reason}` : headline, MAX_SECTION, escape),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: plain(`${ICONS[tone]} ${headline}`, MAX_HEADER) },
      ...(lines.length > 0 ? [{ type: 'section', text: plain(lines.join('\n'), MAX_SECTION) }] : []),
      ...(logLines.length > 0 ? [toCodeBlock(logLines)] : []),
      { type: 'section', text: { type: 'mrkdwn', text: linked.join(' · '), verbatim: true } },
    ],
  };
}

/** A rich text element is shown as it is. Neither markup nor mentions are read in it. */
function toCodeBlock(lines: readonly string[]): object {
  const text = { type: 'text', text: lines.join('\n') };
  return { type: 'rich_text', elements: [{ type: 'rich_text_preformatted', elements: [text] }] };
}
