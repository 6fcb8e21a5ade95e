import { escapeAndTruncate } from './escape-and-truncate';
import type { Message } from './types';

const MAX_HEADLINE = 300;
const MAX_DESCRIPTION = 4_096;
const MAX_LINKS = 2_500;
const MAX_LOG = 1_000;
const COLORS = { bad: 0xd1242f, good: 0x1a7f37, plain: 0x57606a };

function escape(text: string): string {
  return text
    .replace(/[\\*_~`|<>[\]]/g, '\\$&')
    .replace(/^(\s*)([#+-])/gm, '$1\\$2')
    .replace(/^(\s*\d+)\./gm, '$1\\.');
}

export function toDiscordBody({ tone, headline, lines, logLines = [], links }: Message): object {
  const linked = links.map(
    ({ label, url }) => `[${label}](${url.replace(/[()\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`,
  );
  // A link that does not fit is left out, because a truncated one would be broken.
  while (linked.join(' · ').length > MAX_LINKS) linked.shift();
  const footer = linked.join(' · ');
  const log = logLines.length > 0 ? toCodeBlock(logLines) : '';
  const details = escapeAndTruncate(lines.join('\n'), MAX_DESCRIPTION - footer.length - log.length - 4, escape);
  return {
    // Phones show `content` in the notification, and no embed.
    content: `**${escapeAndTruncate(headline, MAX_HEADLINE, escape)}**`,
    embeds: [{ color: COLORS[tone], description: [details, log, footer].filter(Boolean).join('\n\n') }],
    allowed_mentions: { parse: [] },
  };
}

/** A code block has no escapes, so a zero-width space keeps backticks from ending it. */
function toCodeBlock(lines: readonly string[]): string {
  const separateBackticks = (text: string): string => text.replace(/`(?=`)/g, '`\u200b');
  return `\`\`\`\n${escapeAndTruncate(lines.join('\n'), MAX_LOG, separateBackticks)}\n\`\`\``;
}
