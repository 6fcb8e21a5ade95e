import { detectEncoding } from '@crowsnest/contracts';

/** The rest of a longer line is dropped as it arrives. */
export const MAX_LINE_BYTES = 8192;

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

/** Splits a stream of bytes at each `\n`, in bounded memory. */
export class LineSplitter {
  private readonly pending = Buffer.alloc(MAX_LINE_BYTES);
  private pendingLength = 0;
  private toUtf8?: (chunk: Uint8Array) => Buffer;

  constructor(private readonly onLine: (line: string) => void) {}

  write(chunk: Uint8Array): void {
    if (chunk.length === 0) return;
    const bytes = (this.toUtf8 ??= createTranscoder(chunk))(chunk);
    let start = 0;
    for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED, start)) {
      // Each line is decoded by itself. A slice of a longer string would keep all of that string in memory.
      if (this.pendingLength === 0 && end - start <= MAX_LINE_BYTES) {
        this.onLine(bytes.toString('utf8', start, end));
      } else {
        this.append(bytes.subarray(start, end));
        this.flush();
      }
      start = end + 1;
    }
    this.append(bytes.subarray(start));
  }

  end(): void {
    if (this.pendingLength > 0) this.flush();
  }

  private append(bytes: Buffer): void {
    if (this.pendingLength + bytes.length > MAX_LINE_BYTES) {
      // A progress bar redraws its line after each `\r`, so only its last state matters.
      const redraw = bytes.subarray(0, -2).lastIndexOf(CARRIAGE_RETURN);
      if (redraw >= 0) {
        bytes = bytes.subarray(redraw);
        this.pendingLength = 0;
      }
    }
    this.pendingLength += bytes.copy(this.pending, this.pendingLength);
  }

  private flush(): void {
    this.onLine(this.pending.toString('utf8', 0, this.pendingLength));
    this.pendingLength = 0;
  }
}

/** Windows PowerShell redirects output as UTF-16, with a byte order mark. */
function createTranscoder(start: Uint8Array): (chunk: Uint8Array) => Buffer {
  const encoding = start.subarray(0, 2).includes(0xff) ? detectEncoding(start) : 'utf-8';
  if (encoding === 'utf-8') return (chunk) => Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  const decoder = new TextDecoder(encoding);
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }));
}
