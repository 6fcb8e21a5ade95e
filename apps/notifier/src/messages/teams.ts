import { truncateBytes } from './truncate-bytes';
import type { Message } from './types';

/** Teams refuses a message over 28 KB, and the workflow adds fields of its own. */
const MAX_BYTES = 20_000;
const MAX_HEADLINE_BYTES = 600;
const MAX_LINE_BYTES = 1_500;
const COLORS = { bad: 'Attention', good: 'Good', plain: 'Default' };

/** An Adaptive Card for the trigger "When a Teams webhook request is received". */
export function toTeamsBody({ tone, headline, lines, logLines = [], links }: Message): object {
  const title = toBlock(headline, MAX_HEADLINE_BYTES, { weight: 'Bolder', size: 'Medium', color: COLORS[tone] });
  const actions = links.map(({ label, url }) => ({ type: 'Action.OpenUrl', title: label, url }));
  const wrap = (blocks: readonly object[]): object => ({
    type: 'message',
    attachments: [
      {
        contentType: 'application/vnd.microsoft.card.adaptive',
        contentUrl: null,
        content: {
          $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
          type: 'AdaptiveCard',
          version: '1.2',
          msteams: { width: 'Full' },
          body: [title, ...blocks],
          actions,
        },
      },
    ],
  });

  const blocks = [...toParagraph(lines, {}), ...toParagraph(logLines, { fontType: 'Monospace', size: 'Small' })];
  const cutMark = toBlock('…', MAX_LINE_BYTES, {});
  let room = MAX_BYTES - countBytes(wrap([cutMark]));
  const fitting = blocks.filter((block) => (room -= countBytes(block) + 1) >= 0);
  return wrap(fitting.length < blocks.length ? [...fitting, cutMark] : blocks);
}

/** Each line gets its own block, because not every client shows a line break within one. */
function toParagraph(lines: readonly string[], style: object): object[] {
  return lines
    .flatMap((line) => line.split('\n'))
    .filter((line) => line.trim())
    .map((line, index) => ({ ...toBlock(line, MAX_LINE_BYTES, style), spacing: index === 0 ? 'Default' : 'None' }));
}

/** Unlike a TextBlock, a TextRun is not read as Markdown. A zero-width space disables `{{DATE(…)}}` and `{{TIME(…)}}`. */
function toBlock(text: string, maxBytes: number, style: object): object {
  const literal = truncateBytes(text.replace(/\{(?=\{(?:DATE|TIME)\()/g, '{\u200b'), maxBytes);
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: literal, ...style }] };
}

function countBytes(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}
