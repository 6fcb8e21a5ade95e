import { expect, it } from 'vitest';
import { toTerms } from './search-words';

it.each([
  ['src/cart.ts(41,7): \x1b[31mTS2322\x1b[0m', 'src cart ts 41 7 ts2322'],
  ['ERR_PNPM_NO_LOCKFILE\0next', 'err pnpm no lockfile next'],
  ['Crème STRAẞE Łódź İstanbul ｆｕｌｌ', 'creme strass lodz istanbul full'],
  ['Ошибка ЁЛКА ΟΔΟΣ', 'ошибка елка οδοσ'],
  ['npm安装失败、ビルド', 'npm 安 装 失 败 ビ ル ド'],
  ['ที่นี่ 오류가 हिन्दी', 'ที่ นี่ 오 류 가 हिन्दी'],
  ['ship 🚀 ❤️ \ud800 =>', 'ship 🚀 ❤'],
])('splits %j into words', (text, expected) => {
  expect(toTerms(text).join(' ')).toBe(expected);
});

it.each([
  ['test tests', true],
  ['cache caches', true],
  ['crash crashes', true],
  ['class classes', true],
  ['fix fixes', true],
  ['retry retries', true],
  ['cookie cookies', true],
  ['café cafe\u0301', true],
  ['ガ ｶﾞ', true],
  ['カ ガ', false],
  ['dns dn', false],
  ['less les', false],
])('takes "%s" for the same word: %s', (text, isSame) => {
  const [first, second] = toTerms(text);
  expect(first === second).toBe(isSame);
});
