import { expect, it } from 'vitest';
import { personSchema, toPeople } from './run-people';

it.each([
  ['Mona Lisa', 'Mona Lisa', undefined],
  ['Mona Lisa <Mona@acme.example>', 'Mona Lisa', 'mona@acme.example'],
  ['mona@acme.example (Mona)', '(Mona)', 'mona@acme.example'],
  ['mona@acme.example', 'mona', 'mona@acme.example'],
  ['@mona', '@mona', undefined],
  [' \n', undefined, undefined],
])('reads the author %j', (given, commitAuthor, commitAuthorEmail) => {
  expect(toPeople({ commitAuthor: given, actor: given })).toEqual({
    commitAuthor,
    commitAuthorEmail,
    actor: commitAuthor,
  });
});

it('drops a malformed person without an error', () => {
  expect([personSchema.parse('mona'), personSchema.parse({ name: 1, login: 'a' })]).toEqual([
    undefined,
    { login: 'a' },
  ]);
});
