/** Ways to damage a valid sample, for property tests. */
import fc from 'fast-check';

type Path = readonly string[];

const ODD_TEXTS = [
  ...['', ' ', '\0', '\n', '\ud800', '__proto__', 'constructor', '%', '%00', '..', '/', 'a/b', '-1', '1e400', '-_ '],
  ...['0000-00-00T00:00:00Z', '1970-01-01T00:00:00+23:59', '9998-12-31T23:59:59-23:59', '2026-02-30T25:61:61Z'],
  ...['1 Jan 0000 00:00 +2359', '31 Dec 9999 23:59:59 -2359', '9999999999999', 'https://', 'https://[', 'data:,x'],
  ...['file:///a/b', 'ssh://a/b/c', 'https://a:b@c.example/d/e', 'git@:a/b', 'İ/ß', '\u0958/\u0958'],
];

/** Lengths on both sides of the limits. */
const longText = fc
  .tuple(fc.constantFrom('x', '9', 'İ', '😀', 'a/', '\u0301', ' ', '%'), fc.constantFrom(250, 256, 520, 1_960, 9_000))
  .map(([unit, count]) => unit.repeat(count));

const oddText: fc.Arbitrary<string> = fc.oneof(
  fc.constantFrom(...ODD_TEXTS),
  fc.string({ unit: 'binary' }),
  longText,
  longText.chain((long) =>
    fc.constantFrom(`https://${long}.example/a/b`, `https://git.example/a/b/${long}`, `git@${long}:a/b`, `a/${long}`),
  ),
);

const oddValue: fc.Arbitrary<unknown> = fc.oneof(
  { weight: 5, arbitrary: oddText },
  { weight: 2, arbitrary: fc.constantFrom(undefined, null) },
  { weight: 2, arbitrary: fc.constantFrom<unknown>(true, false, 0, -1, 0.5, 2 ** 53, 1e308, [], {}, [null], [[]]) },
  { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) },
);

/** The sample as JSON, with a few of its fields removed, retyped, or made huge or odd; or with damaged bytes. */
export function mutatedJson(sample: object): fc.Arbitrary<Buffer> {
  const change = fc.tuple(fc.constantFrom(...listPaths(sample)), oddValue);
  const changed = fc
    .array(change, { minLength: 1, maxLength: 3 })
    .map((changes) => changes.reduce<unknown>((value, [path, other]) => replaceAtPath(value, path, other), sample))
    .map((value) => Buffer.from(JSON.stringify(value) ?? ''));
  return fc.oneof({ weight: 6, arbitrary: changed }, mutatedBytes(Buffer.from(JSON.stringify(sample))));
}

/** The sample, truncated or with a few bytes flipped, removed or inserted. */
export function mutatedBytes(sample: Buffer): fc.Arbitrary<Buffer> {
  const place = fc.nat(sample.length);
  const patch = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom('"', '\\', ',', ';', '\r', '\n', '[', '{', '\ufeff').map((mark) => Buffer.from(mark)),
    oddText.map((text) => Buffer.from(text)),
  );
  const spliced = fc
    .array(fc.tuple(place, fc.nat(3), patch), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce<Buffer>(
        (bytes, [at, dropped, added]) => Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]),
        sample,
      ),
    );
  const flipped = fc
    .tuple(place, fc.nat(7))
    .map(([at, bit]) => Buffer.from(sample.map((byte, index) => (index === at ? byte ^ (1 << bit) : byte))));
  return fc.oneof(
    { weight: 3, arbitrary: spliced },
    flipped,
    place.map((end) => sample.subarray(0, end)),
  );
}

/** The rows, with a few cells made odd. */
export function mutatedCells(rows: readonly (readonly string[])[]): fc.Arbitrary<string[][]> {
  const cell = fc.constantFrom(...listPaths(rows).filter((path) => path.length === 2));
  return fc
    .array(fc.tuple(cell, oddText), { minLength: 1, maxLength: 2 })
    .map(
      (changes) => changes.reduce<unknown>((all, [path, text]) => replaceAtPath(all, path, text), rows) as string[][],
    );
}

/** Makes a property test repeatable. `TEST_SEED` selects other cases, and `TEST_RUNS` sets their number. */
export function propertyTestOptions(defaultRuns: number): { seed: number; numRuns: number } {
  return { seed: Number(process.env.TEST_SEED ?? 1), numRuns: Number(process.env.TEST_RUNS ?? defaultRuns) };
}

function listPaths(value: unknown, path: Path = []): Path[] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => listPaths(child, [...path, key]))];
}

function replaceAtPath(value: unknown, [key, ...rest]: Path, other: unknown): unknown {
  if (key === undefined) return other;
  if (typeof value !== 'object' || value === null) return value;
  const child = replaceAtPath((value as Record<string, unknown>)[key], rest, other);
  return Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: child });
}
