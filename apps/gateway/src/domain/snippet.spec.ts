import { expect, it } from 'vitest';
import { toSnippet } from './snippet';

const show = (text, ...wanted) =>
  toSnippet(text, wanted)
    .map((part) => (part.isMatch ? `[${part.text}]` : part.text))
    .join('');

it('marks words and phrases as they were written', () => {
  expect(show('The Café\n\0 is <b>out of memory</b>, out!', 'cafe', 'out of memory', 'memory')).toBe(
    'The [Café] is <b>[out of memory]</b>, out!',
  );
  expect(show('数据库连接失败了', '连接')).toBe('数据库[连接]失败了');
});

it('cuts long text between words, around the first match or at the start', () => {
  const text = `${'before '.repeat(100)}needle ${'after '.repeat(100)}`;
  expect(show(text, 'needle')).toMatch(/^…(before ){8}\[needle]( after){23}…$/);
  expect(show(text, 'absent')).toMatch(/^before( before){27}…$/);
  expect(show('x'.repeat(5_000))).toHaveLength(201);
});
