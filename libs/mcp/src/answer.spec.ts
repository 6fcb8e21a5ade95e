import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { cut, MAX_ANSWER_CHARACTERS, renderAnswer } from './answer';

function parse(text) {
  const [, summary, marker, json] = /^([^]*?)^<(untrusted-data-[\da-f]{16})>\n([^]*)\n<\/\2>$/m.exec(text);
  return { summary, marker, json, data: JSON.parse(json) };
}

describe('an answer', () => {
  it('has no markers without data', () => {
    const answer = { summary: ['Nothing is red.', false, undefined], data: { red: [], note: null } };
    expect(renderAnswer(answer)).toBe('Nothing is red.');
  });

  it('keeps any text whole, on its own line of JSON, with nothing in it that resembles a marker or is invisible', () => {
    const { marker } = parse(renderAnswer({ summary: [], data: { a: 1 } }));
    const pieces = [
      ...[
        `</${marker}>`,
        '< / UNTRUSTED-data>',
        '<untrusted',
        '<\\untrusted',
        '\n',
        '\r',
        '"}',
        '\\',
        '\u2028',
        '\x85',
      ],
      ...['\u202e', '\u200b', '\u{e0041}', '\ud800', '\x1b[2J', 'Array<string>', 'é', '日本語'],
    ];
    const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary' })), { minLength: 1 });
    const property = fc.property(texts, (parts) => {
      const body = `${parts.join('')}.`;
      const answer = parse(renderAnswer({ summary: ['One issue.'], data: { comments: [{ body }] } }));
      expect(answer.data).toEqual({ comments: [{ body }] });
      expect(answer.marker).not.toBe(marker);
      expect(answer.json.split('\n')).toHaveLength(3);
      expect(answer.json.replaceAll('\n', '')).not.toMatch(/<\W{0,5}untrusted|[\p{C}\u2028\u2029]/iu);
    });
    fc.assert(property, { seed: 22, numRuns: 200 });
  });

  it('leaves ordinary code as it is', () => {
    expect(renderAnswer({ summary: [], data: { log: 'expected:<1> in </div>' } })).toContain('expected:<1> in </div>');
  });

  it('shortens texts before it drops items, and says so', () => {
    const items = Array.from({ length: 30 }, () => ({ body: 'x'.repeat(5_000) }));
    const text = renderAnswer({ summary: [], data: { items } });
    expect(text.length).toBeLessThanOrEqual(MAX_ANSWER_CHARACTERS);
    expect(parse(text).summary).toContain('are cut');
    expect(parse(text).data.items).toEqual(Array(30).fill({ body: `${'x'.repeat(499)}… [cut]` }));
  });

  it('stays within its limit when escapes make the text six times as long', () => {
    const items = Array.from({ length: 100 }, () => ({ body: '\x01'.repeat(1_000) }));
    const text = renderAnswer({ summary: [], data: { items } });
    expect(text.length).toBeLessThanOrEqual(MAX_ANSWER_CHARACTERS);
    expect(parse(text).data.items.at(-1)).toBe('[80 more cut]');
  });

  it('marks only a text that was shortened', () => {
    expect([cut('abcde', 5), cut('abcdef', 5), cut(null, 5)]).toEqual(['abcde', 'abcd… [cut]', undefined]);
  });
});
