import { escapeAndTruncate } from './escape-and-truncate';
import type { Message } from './message';

const MAX_HEADLINE = 300;
const MAX_DESCRIPTION = 4_096;
const MAX_LINKS = 2_500;
const COLORS = { bad: 0xd1242f, good: 0x1a7f37, plain: 0x57606a };

function escape(text: string): string {
  return text
    .replace(/[\\*_~`|<>[\]]/g, '\\$&')
    .replace(/^(\s*)([#+-])/gm, '$1\\$2')
    .replace(/^(\s*\d+)\./gm, '$1\\.');
}

export function toDiscordBody({ tone, headline, lines, links }: Message): object {
  const linked = links.map(
    ({ label, url }) => `[${label}](${url.replace(/[()\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`,
  );
  // A link that does not fit is left out, because a truncated one would be broken.
  while (linked.join(' · ').length > MAX_LINKS) linked.shift();
  const footer = linked.join(' · ');
  const details = escapeAndTruncate(lines.join('\n'), MAX_DESCRIPTION - footer.length - 2, escape);
  return {
    // Phones show `content` in the notification, and no embed.
    content: `**${escapeAndTruncate(headline, MAX_HEADLINE, escape)}**`,
    embeds: [{ color: COLORS[tone], description: [details, footer].filter(Boolean).join('\n\n') }],
    allowed_mentions: { parse: [] },
  };
}
