import { parseSearchQuery } from '@crowsnest/contracts';
import { expect, it } from 'vitest';
import fc from 'fast-check';
import { toErrorQuery } from './error-query';

it.each([
  ["src/cart.ts(41,7): error TS2322: Type 'string' is wrong.", 'error TS2322 Type string is wrong'],
  ['main.go:12:3: undefined: totals', '"main.go" undefined totals'],
  ['Timeout after 5003ms in job 3f2a9c81d0 at 2026-01-02T10:00:00Z', 'Timeout after in job at'],
  ['GET https://registry.example.com/a 503 NOT FOUND', 'GET "https://registry.example.com/a" 503 "NOT" FOUND'],
  ['=> 42', undefined],
])('keeps the stable words of %j', (headline, expected) => {
  expect(toErrorQuery(headline)).toBe(expected);
});

it('gives a valid query for any headline', () => {
  const isValid = (headline) => Boolean(parseSearchQuery(toErrorQuery(headline) ?? 'none', { viewer: 'ada' }));
  fc.assert(fc.property(fc.string({ maxLength: 240, size: 'max' }), isValid), { seed: 1, numRuns: 300 });
});
