import { expect, it } from 'vitest';
import { parseMentions } from './parse-mentions';

it.each([
  ['@Mona and **@hubot**, cc @mona.', ['mona', 'hubot']],
  ['- item\n  > ask @mona', ['mona']],
  ['```\n@mona\n```\n@hubot', ['hubot']],
  ['- item\n  ~~~\n  @mona\n  ~~~', []],
  ['```\r\nnever closed @mona', []],
  ['text\n\n    @mona', []],
  ['run `npm i @mona` or ``a ` @mona``', []],
  ['mona@acme.example, @types/node, https://example.com/@mona', []],
  ['<!-- @mona -->', []],
  [`@mona\n${'>'.repeat(60_000)} @hubot`, ['mona']],
])('finds the mentions in case %#', async (markdown, expected) => {
  expect(await parseMentions(markdown)).toEqual(expected);
});
