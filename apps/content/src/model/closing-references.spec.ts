import { describe, expect, it } from 'vitest';
import { parseClosingReferences } from './closing-references';

const WEB = 'https://nest.example';
const parse = async (text) =>
  (await parseClosingReferences(text, WEB)).map(
    ({ repo, number }) => `${repo ? `${repo.owner}/${repo.name}` : ''}#${number}`,
  );

describe('closing keywords', () => {
  it.each('close closes closed fix fixes fixed resolve resolves resolved'.split(' '))('include %s', async (word) => {
    expect(await parse(`${word} #1, ${word.toUpperCase()}: #2.`)).toEqual(['#1', '#2']);
  });

  it.each([
    ['Fixes acme/api.js#12', ['acme/api.js#12']],
    ['(fixes GH-3)', ['#3']],
    ['Fixes #1,fixes #2', ['#1', '#2']],
    ['Fixes #1, #2 and #3', ['#1']],
    ['Intro\r\n\r\n- **Fixes #4**\r\n- _closes #5_', ['#4', '#5']],
    [`Fixes ${WEB}/repos/acme/api/issues/7#issuecomment-1`, ['acme/api#7']],
    [`Fixes ${WEB}/acme/api/pull/8.`, ['acme/api#8']],
    ['`a` fixes #6 `b`', ['#6']],
    [`${'A long description.\n'.repeat(1_500)}Fixes #9`, ['#9']],
    [`\`\`\`\n${'Fixes #1\n\n'.repeat(2_000)}\`\`\`\nFixes #2`, ['#2']],
    [`<!--\n${'Fixes #1\n'.repeat(2_000)}-->\n\nFixes #2`, ['#2']],
    [`${'- a\n\n  ~~~\n  Fixes #1\n\n  Fixes #1\n  ~~~\n\n'.repeat(300)}Fixes #2`, ['#2']],
  ])('are found (%#)', async (text, expected) => {
    expect(await parse(text)).toEqual(expected);
  });

  it.each([
    'See #1',
    'Hotfix #1, a pre-fix #2, my_fix #3, fixing #4',
    'Fixes\n#1',
    'Fixes #1st, fixes #1.5, fixes #0, fixes #1234567, fixes #12-beta',
    '`Fixes #1`',
    '```\nFixes #1\n```',
    '~~~\nFixes #1',
    'Run:\n\n    Fixes #1',
    '<!-- Fixes #1 -->',
    'Write <code>Fixes #1</code> here',
    'Fixes https://github.com/acme/api/issues/1',
    `Fixes ${WEB}.evil.example/acme/api/issues/1`,
  ])('are not in %j', async (text) => {
    expect(await parse(text)).toEqual([]);
  });
});
