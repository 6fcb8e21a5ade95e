import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { ApiError, detectEncoding, LIMITS, MEGABYTE } from '@crowsnest/contracts';
import { errorCode, errorMessage } from '@crowsnest/utils';

/** Each call reads the file's text from its start. */
export type TextSource = () => AsyncGenerator<string>;

const SNIFF_BYTES = 4;

/** Keeps the decompressed upload on disk while `use` runs. */
export async function withTempFile<T>(upload: Readable, use: (text: TextSource) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'crowsnest-import-'));
  try {
    const path = join(folder, 'upload.csv');
    await saveUpload(upload, path);
    return await use(() => readText(path));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function saveUpload(upload: Readable, path: string): Promise<void> {
  // Do not destroy the request on an error, or the error response could not be sent.
  const chunks = upload.iterator({ destroyOnReturn: false }) as AsyncIterableIterator<Buffer>;
  let head = Buffer.alloc(0);
  while (head.length < SNIFF_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  const bytes = Readable.from(
    (async function* (): AsyncGenerator<Buffer> {
      yield head;
      yield* chunks;
    })(),
  );
  const magic = head.toString('hex', 0, SNIFF_BYTES);
  if (magic === '504b0304' || magic === 'd0cf11e0')
    throw new ApiError('bad-input', 'This is a workbook or a zip file. Save it as CSV.');
  try {
    await (magic.startsWith('1f8b')
      ? pipeline(bytes, enforceSizeLimit, createGunzip(), enforceSizeLimit, createWriteStream(path))
      : pipeline(bytes, enforceSizeLimit, createWriteStream(path)));
  } catch (error) {
    throw errorCode(error)?.startsWith('Z_')
      ? new ApiError('bad-input', `The gzip file is damaged: ${errorMessage(error)}.`)
      : error;
  }
}

async function* enforceSizeLimit(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > LIMITS.uploadBytes)
      throw new ApiError('too-large', `The file is over the limit of ${LIMITS.uploadBytes / MEGABYTE} MB, unpacked.`);
    yield chunk;
  }
}

/** The three columns that matter are ASCII, so a legacy encoding needs no more care than UTF-8. */
async function* readText(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    yield (decoder ??= new TextDecoder(detectEncoding(chunk))).decode(chunk, { stream: true });
  }
}
