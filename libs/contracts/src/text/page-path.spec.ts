import { describe, expect, it } from 'vitest';
import { toPagePath } from './page-path';

describe('the page to open after a sign-in', () => {
  it.each(['/', '/tickets/7', '/?team=core&status=red', '/repos/a/b/issues/1#issuecomment-2'])('can be %s', (path) => {
    expect(toPagePath(path)).toBe(path);
  });

  it.each([
    undefined,
    'https://elsewhere.example/',
    '//elsewhere.example/',
    '/\\elsewhere.example/',
    '/\t/elsewhere.example/',
    '/.//elsewhere.example/',
    '@elsewhere.example',
    '/auth/github',
    '/sign-in#code',
    `/${'x'.repeat(1_000)}`,
  ])('cannot be %j', (path) => {
    expect(toPagePath(path)).toBe('/');
  });
});
