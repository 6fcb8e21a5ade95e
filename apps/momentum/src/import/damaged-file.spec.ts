import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { ApiError, GITHUB_REPO_NAME } from '@crowsnest/contracts';
import { mutatedBytes, mutatedCells, propertyTestOptions } from '@crowsnest/testing';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import * as z from 'zod';
import { toDayNumber } from '../domain/days';
import { StarFile } from './star-file';
import { withUpload } from './upload';

const TODAY = toDayNumber(new Date('2026-01-01'));
const ROWS = [
  ['date', 'repo', 'stars', 'note'],
  ['2025-01-02', 'acme/api', '12345', ''],
  ['28/01/2025', 'https://github.com/acme/api', '"12,400"', '"two\nlines"'],
  ['3 Feb 2025', 'acme/web', '7', 'new'],
];
const toCsv = (rows) => rows.map((cells) => `${cells.join(',')}\r\n`).join('');
const CSV = toCsv(ROWS);

const readingSchema = z.object({ day: z.int().max(TODAY + 1), stars: z.int32().min(0) });
const historiesSchema = z
  .array(z.object({ name: z.string().regex(GITHUB_REPO_NAME), readings: z.array(readingSchema).min(1) }))
  .min(1);

/** Sends the bytes in two chunks, as a network might. */
async function tryImport(bytes) {
  try {
    const upload = Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]);
    const file = await withUpload(upload, (text) => StarFile.read(text, {}, TODAY));
    return historiesSchema.parse([...file.histories(-Infinity)]);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

describe('a damaged star file', () => {
  it.each([
    ['cells', mutatedCells(ROWS).map((rows) => Buffer.from(toCsv(rows)))],
    ['bytes', mutatedBytes(Buffer.from(CSV))],
    ['bytes of UTF-16', mutatedBytes(Buffer.from(`\ufeff${CSV}`, 'utf16le'))],
  ])('is rejected with its line or its header, or gives valid readings: %s', async (_, damaged) => {
    const wereRejected = new Set();
    await fc.assert(
      fc.asyncProperty(damaged, async (bytes) => {
        const result = await tryImport(bytes);
        wereRejected.add(result instanceof ApiError);
        if (result instanceof ApiError) expect(result.message).toMatch(/^(Line \d+\b|The .*(header|gzip)).{0,300}$/s);
      }),
      propertyTestOptions(300),
    );
    expect(wereRejected.size).toBe(2);
  });

  it('in gzip is rejected, or gives the same as the intact file', async () => {
    const whole = await tryImport(gzipSync(CSV));
    expect(whole.map(({ readings }) => readings.map(({ stars }) => stars))).toEqual([[12_345, 12_400], [7]]);
    await fc.assert(
      fc.asyncProperty(mutatedBytes(gzipSync(CSV)), async (bytes) => {
        const result = await tryImport(bytes);
        if (result instanceof ApiError) expect(result.message).toMatch(/gzip file is damaged|needs a header/);
        else expect(result).toEqual(whole);
      }),
      propertyTestOptions(300),
    );
  });
});
