import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { jsonValues } from './json-values';

const getValues = (text) => [...jsonValues(text)].map(({ value }) => value);

function getError(text) {
  try {
    return getValues(text);
  } catch ({ message, value, line, element }) {
    return { message, value, line, element };
  }
}

describe('jsonValues', () => {
  it('reads documents in a row as JSON.parse reads each', () => {
    const safe = (value) => !/\d{16}/.test(JSON.stringify(value));
    const document = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).filter(safe);
    const layout = [fc.constantFrom('\n', '\r\n\r\n', '', ' \n\ufeff'), fc.constantFrom(0, 2)];
    fc.assert(
      fc.property(fc.array(document), ...layout, (documents, gap, indent) => {
        const texts = documents.map((value) => JSON.stringify(value, null, indent));
        expect(getValues(texts.join(gap))).toEqual(texts.map((text) => JSON.parse(text)));
      }),
      { seed: 1 },
    );
  });

  it('keeps every digit of a 64-bit id', () => {
    expect(getValues('{"a":9007199254740993,"b":9007199254740991,"c":"x 9007199254740993,"}')).toEqual([
      { a: '9007199254740993', b: 9007199254740991, c: 'x 9007199254740993,' },
    ]);
  });

  it('accepts 64 levels and rejects 65', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(getValues(nested(64))).toHaveLength(1);
    expect(getError(nested(65))).toMatchObject({ message: 'is nested deeper than the limit of 64' });
  });

  it('says where an error is, without quoting the text around it', () => {
    expect(getError('{}\n\n{"token": hunter2}')).toMatchObject({ value: 2, line: 3 });
    expect(getError('{"token": hunter2}').message).not.toContain('hunter2');
    expect(getError('[{"a":1},{"a":2},{"a":}]')).toMatchObject({ value: 1, element: 3 });
  });
});
