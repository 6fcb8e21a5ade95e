import { expect, it } from 'vitest';
import fc from 'fast-check';
import { ApiError } from '../common/api-error';
import { parseSearchQuery } from './parse-search-query';

const parse = (query, isAdvanced = false) => parseSearchQuery(query, { viewer: 'Ada', isAdvanced });

function show(expression) {
  if (expression.operands) return `${expression.type}(${expression.operands.map(show).join(' ')})`;
  if (expression.type === 'not') return `!${show(expression.operand)}`;
  if (expression.type === 'text') return `<${expression.text}>`;
  if (expression.type === 'is') return expression.flag;
  if (expression.type === 'has') return `has-${expression.field}`;
  if (expression.type === 'name') return `${expression.field}=${expression.value}`;
  const bound = (value) => (value === undefined || expression.type === 'count' ? value : new Date(value).toISOString());
  return `${expression.field}[${bound(expression.min) ?? ''} ${bound(expression.max) ?? ''}]`;
}

it.each([
  ['crash "out of memory" -flaky NOT slow', 'and(<crash> <out of memory> !<flaky> !<slow>)'],
  ['“curly quotes” "say \\"hi\\"" "never closed', 'and(<curly quotes> <say "hi"> <never closed>)'],
  ['src/cart.ts(41,7): error: std::vec --force', 'and(<src/cart.ts(41,7):> <error:> <std::vec> <--force>)'],
  ['https://example.com/a :) OR', 'and(<https://example.com/a> <:)> <OR>)'],
  ['a b OR c AND d', 'or(and(<a> <b>) and(<c> <d>))'],
  ['( f(x) OR b ) -(is:open label:x)', 'and(or(<f(x)> <b>) !and(open label=x))'],
  ['label:Bug,"help wanted" -label:"a,b"', 'and(or(label=bug label=help wanted) !label=a,b)'],
  ['author:@me assignee:@Bob author:app/dependabot', 'and(author=ada assignee=bob author=dependabot[bot])'],
  ['repo:a/b is:pr org:c -repo:c/d', 'and(pr !repo=c/d or(repo=a/b owner=c))'],
  ['is:public is:internal no:project', 'and(!or() or(!private or()))'],
  ['no:label assignee:* is:unmerged', 'and(!has-label has-assignee and(pr !merged))'],
  ['reason:"not planned" draft:false', 'and(reason=not_planned !draft)'],
  ['comments:>5 reactions:2..* interactions:<=3', 'and(comments[6 ] reactions[2 ] interactions[ 3])'],
  ['created:2024-02-29', 'created[2024-02-29T00:00:00.000Z 2024-02-29T23:59:59.999Z]'],
  ['closed:>2024-02', 'closed[2024-03-01T00:00:00.000Z ]'],
  ['updated:*..2024-03-01T10:00:00+02:00', 'updated[ 2024-03-01T08:00:00.999Z]'],
])('reads %s', (query, expected) => {
  expect(show(parse(query).expression)).toBe(expected);
});

it('reads the groups that gh sends in an advanced search', () => {
  const query = parse('( crash ) (in:body OR in:title) (repo:a/b OR repo:a/c) user:a sort:reactions--1-asc', true);
  expect(show(query.expression)).toBe('and(<crash> or(repo=a/b repo=a/c) owner=a)');
  expect(query).toMatchObject({ fields: ['body', 'title'], order: { by: 'reactions--1', direction: 'asc' } });
});

it.each([
  [' ', 'empty'],
  ['colour:red', 'Unknown qualifier "colour:"'],
  ['reviewed-by:ada', '"reviewed-by:" is not supported'],
  ['is:constructor', '"is:constructor"'],
  ['in:readme', '"in:readme"'],
  ['sort:stars', '"sort:stars"'],
  ['created:2023-02-30', '"created:2023-02-30"'],
  ['label:""', '"label:" needs a value'],
  ['x'.repeat(257), 'more than 256 characters'],
  ['a OR b OR c OR d OR e OR f OR g', 'more than 5 AND, OR and NOT operators'],
  ['((((((a))))))', 'more than 5 levels'],
  ['label:a '.repeat(101), 'more than 100 qualifiers'],
])('names the fault of a bad search (%#)', (query, message) => {
  expect(() => parse(query)).toThrow(message);
});

it('either reads or refuses any mix of its syntax', () => {
  const piece = fc.constantFrom(...'( ) " \\ - , : .. * a OR NOT AND label: created: 2024 -13 \0'.split(' '), ' ');
  const read = (pieces) => {
    try {
      return 'expression' in parse(pieces.join(''));
    } catch (error) {
      return error instanceof ApiError;
    }
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 20 }), read), { seed: 1, numRuns: 1_000 });
});
