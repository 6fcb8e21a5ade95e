import { ApiError, detectEncoding, LIMITS, MEGABYTE } from '@crowsnest/contracts';
import { TempFile } from '@crowsnest/platform';
import { errorCode, errorMessage } from '@crowsnest/utils';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';

/** Each call reads the file's text from its start. */
export type TextSource = () => AsyncGenerator<string>;

const SNIFF_BYTES = 4;

/** Is told how much of the unpacked file has been read. */
export type ReadListener = (bytes: number, totalBytes: number) => void;

const REPORT_EVERY_BYTES = MEGABYTE / 2;

/** Keeps the decompressed upload on disk while `use` runs. */
export async function withUpload<T>(
  upload: Readable,
  use: (text: TextSource) => Promise<T>,
  onRead?: ReadListener,
): Promise<T> {
  const file = await TempFile.create();
  try {
    await saveUpload(upload, file);
    onRead?.(0, file.size);
    return await use(() => readText(file, onRead));
  } finally {
    await file.close();
  }
}

async function saveUpload(upload: Readable, file: TempFile): Promise<void> {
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
  const save = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) await file.append(chunk);
  };
  try {
    await (magic.startsWith('1f8b')
      ? pipeline(bytes, enforceSizeLimit, createGunzip({ chunkSize: 256 * 1024 }), enforceSizeLimit, save)
      : pipeline(bytes, enforceSizeLimit, save));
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
async function* readText(file: TempFile, onRead?: ReadListener): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let bytes = 0;
  let reportedBytes = 0;
  for await (const chunk of file.read()) {
    yield (decoder ??= new TextDecoder(detectEncoding(chunk))).decode(chunk, { stream: true });
    bytes += chunk.length;
    if (bytes === file.size || bytes - reportedBytes >= REPORT_EVERY_BYTES)
      onRead?.((reportedBytes = bytes), file.size);
  }
}
