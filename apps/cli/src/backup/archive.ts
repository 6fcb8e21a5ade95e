/** A backup archive is gzipped NDJSON: a header, the parts, and finally the SHA-256 of all earlier lines. */
import { MEGABYTE, SIGNING_PRODUCERS, TOPICS } from '@crowsnest/contracts';
import { assertFormatSupported, errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import * as z from 'zod';

const ARCHIVE_FORMAT = 1;
const SIGNATURE = '{"kind":"crowsnest-backup"';
const MAX_LINE_BYTES = 256 * MEGABYTE;

/** The part of the header that every format has. */
const formatSchema = z.object({ format: z.number() });

const headerSchema = z.object({
  createdAt: z.string(),
  release: z.string(),
  /** The data format of each service's store. */
  formats: z.record(z.string(), z.int().min(0)),
  /** The key that all of the archive's secrets are encrypted with, if they are. */
  encryptionKeyId: z.string().optional(),
});
export type ArchiveHeader = z.infer<typeof headerSchema>;

const partSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('rows'), table: z.string(), rows: z.array(z.unknown()) }),
  z.object({ kind: z.literal('sequence'), name: z.string(), value: z.string() }),
  // Items are in DynamoDB's own JSON format. The table's name has no prefix.
  z.object({ kind: z.literal('items'), table: z.string(), items: z.array(z.unknown()) }),
  z.object({
    kind: z.literal('records'),
    topic: z.enum(TOPICS),
    records: z.array(
      z.object({
        key: z.string().nullable(),
        base64: z.string().nullable(),
        headers: z.record(z.string(), z.string()),
      }),
    ),
  }),
  z.object({ kind: z.literal('secret'), producer: z.enum(SIGNING_PRODUCERS), secret: z.string() }),
]);
export type ArchivePart = z.infer<typeof partSchema>;

const entrySchema = z.discriminatedUnion('kind', [
  partSchema,
  z.object({ kind: z.literal('end'), sha256: z.string() }),
]);

export interface ArchiveSummary {
  readonly header: ArchiveHeader;
  readonly checksum: string;
  readonly counts: Record<'items' | 'rows' | 'records', number>;
}

export function countEntries(part: ArchivePart): number {
  if (part.kind === 'items') return part.items.length;
  if (part.kind === 'rows') return part.rows.length;
  return part.kind === 'records' ? part.records.length : 0;
}

export function toJsonLine(value: object): string {
  return `${JSON.stringify(value)}\n`;
}

/** `body` yields complete lines, in chunks of any size. If it fails, the stream fails too and has no checksum. */
export function packArchive(header: ArchiveHeader, body: AsyncIterable<string | Buffer>): Readable {
  async function* lines(): AsyncGenerator<string | Buffer> {
    const first = toJsonLine({ kind: 'crowsnest-backup', format: ARCHIVE_FORMAT, ...header });
    const hash = createHash('sha256').update(first);
    yield first;
    for await (const chunk of body) {
      hash.update(chunk);
      yield chunk;
    }
    yield toJsonLine({ kind: 'end', sha256: hash.digest('hex') });
  }
  return pipeline(Readable.from(lines(), { objectMode: false }), createGzip(), () => undefined);
}

/** Yields the parts. If the archive is damaged, it throws, at the latest after the last part. */
export async function* readArchive(path: string): AsyncGenerator<ArchivePart, Omit<ArchiveSummary, 'counts'>> {
  const hash = createHash('sha256');
  let header: ArchiveHeader | undefined;
  let checksum: string | undefined;
  try {
    for await (const line of readLines(path)) {
      if (checksum) throw new Error('it has data after its checksum');
      const value = JSON.parse(line.toString()) as unknown;
      if (!header) assertFormatSupported(path, formatSchema.parse(value).format, ARCHIVE_FORMAT);
      if (!header) header = headerSchema.parse(value);
      else {
        const entry = entrySchema.parse(value);
        if (entry.kind === 'end') checksum = entry.sha256;
        else yield entry;
      }
      if (!checksum) hash.update(line);
    }
    if (!header || !checksum) throw new Error('it is cut short');
    if (checksum !== hash.digest('hex')) throw new Error('its checksum does not match');
    return { header, checksum };
  } catch (error) {
    if (error instanceof SetupError) throw error;
    if (/^E[A-Z]+$/.test(errorCode(error) ?? '')) throw new SetupError(`Cannot read ${path}: ${errorMessage(error)}`);
    if (!header) throw new SetupError(`${path} is not a Crowsnest archive, or is damaged at its start.`);
    const cause =
      error instanceof SyntaxError || error instanceof z.ZodError ? 'a line cannot be read' : errorMessage(error);
    throw new SetupError(`${path} is damaged: ${cause}.`);
  }
}

export async function verifyArchive(path: string, onPart?: (part: ArchivePart) => void): Promise<ArchiveSummary> {
  const counts = { items: 0, rows: 0, records: 0 };
  for (const parts = readArchive(path); ;) {
    const { done, value } = await parts.next();
    if (done) return { ...value, counts };
    onPart?.(value);
    if (value.kind in counts) counts[value.kind as keyof typeof counts] += countEntries(value);
  }
}

export async function hasArchiveSignature(path: string): Promise<boolean> {
  const lines = readLines(path);
  return lines
    .next()
    .then(
      ({ done }) => !done,
      () => false,
    )
    .finally(() => lines.return(undefined));
}

/**
 * Yields each line with its line break. `readline` is not used, because it also splits at characters that JSON leaves
 * unescaped.
 */
async function* readLines(path: string): AsyncGenerator<Buffer, void> {
  let pending: Buffer[] = [];
  let pendingBytes: number = 0;
  let isFirst: boolean = true;
  const unpacked = pipeline(createReadStream(path), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
  for await (let chunk of unpacked as AsyncIterable<Buffer>) {
    if (isFirst && !chunk.subarray(0, SIGNATURE.length).equals(Buffer.from(SIGNATURE))) throw new Error('no signature');
    isFirst = false;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a)) {
      yield Buffer.concat([...pending, chunk.subarray(0, end + 1)]);
      [pending, pendingBytes, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    pending.push(chunk);
    if ((pendingBytes += chunk.length) > MAX_LINE_BYTES) throw new Error('a line is too long');
  }
  if (pendingBytes > 0) throw new Error('it is cut short');
}
