import { parseSearchQuery } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { buildCandidateQuery, extractKeywords, selectMatches } from './headline-match';

const matches = (headline, title, body) => selectMatches(extractKeywords(headline), [{ title, body }]).length === 1;
const TYPE_ERROR = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.";

describe('an issue matches a headline', () => {
  it.each([
    [TYPE_ERROR, 'main is broken', `Since Monday:\n\n    ${TYPE_ERROR.replace('41,7', '52,3')}`],
    [TYPE_ERROR, 'ts2322 in the cart'],
    [TYPE_ERROR, "Type 'string' is not assignable to type 'number'"],
    ['connect ECONNREFUSED 10.0.3.7:5432', 'ECONNREFUSED from the database in CI'],
    ['--- FAIL: TestRefundRounding (0.31s)', 'TestRefundRounding is flaky'],
    ['Timed out after 30000ms waiting for selector', 'Timed out after 5000ms waiting for selector'],
    ['エラー: データベースに接続できません', 'CIでデータベースに接続できません'],
  ])('%s: %s', (headline, title, body = null) => expect(matches(headline, title, body)).toBe(true));

  it.each([
    [TYPE_ERROR, 'Split cart.ts'],
    [TYPE_ERROR, 'TS23220 is not a code'],
    [TYPE_ERROR, 'Ideas', 'A new type.\nA string.\nA number.\nMake it assignable.'],
    ["Cannot find module 'left-pad'", "Cannot find module 'express'"],
    ['Connection refused', 'Pool each connection'],
    ['Process completed with exit code 1.', 'Process completed with exit code 1.'],
    ['Deploy failed on main', 'Document how to deploy main'],
  ])('but not %s: %s', (headline, title, body = null) => expect(matches(headline, title, body)).toBe(false));

  it('and the closest comes first', () => {
    const issues = [{ title: 'TS2322 somewhere' }, { title: TYPE_ERROR }];
    expect(selectMatches(extractKeywords(TYPE_ERROR), issues)).toEqual(issues.toReversed());
  });

  it('through a search that no headline can break or lead out of the repository', () => {
    const words = fc.oneof(fc.constantFrom('repo:other/secret', '"', ')', 'OR', 'NOT', '-x', '\\'), fc.string());
    const property = fc.property(fc.array(words, { maxLength: 40 }), (parts) => {
      const query = buildCandidateQuery('acme/api', extractKeywords(`timeout ${parts.join(' ')}`));
      const { operands } = parseSearchQuery(query, { viewer: 'mona', isAdvanced: true }).expression;
      expect(operands).toHaveLength(4);
      expect(operands[0]).toEqual({ type: 'name', field: 'repo', value: 'acme/api' });
      expect((operands[3].operands ?? [operands[3]]).filter(({ type }) => type !== 'text')).toEqual([]);
    });
    fc.assert(property, { seed: 22, numRuns: 200 });
  });
});
