import type { BusRecord } from '@crowsnest/bus';

export type StoredRecord = Pick<BusRecord, 'key' | 'value' | 'headers' | 'timestamp'>;

type Header = [timestamp: number, key: string | null, headers: Record<string, string>, hasValue: boolean];

/** One line of JSON, then the value's own bytes. */
export function encodeRecord({ timestamp, key, headers, value }: StoredRecord): Buffer {
  const header: Header = [timestamp, key, headers, value !== null];
  const line = `${JSON.stringify(header)}\n`;
  const lineBytes = Buffer.byteLength(line);
  const bytes = Buffer.allocUnsafe(lineBytes + (value?.length ?? 0));
  bytes.write(line);
  value?.copy(bytes, lineBytes);
  return bytes;
}

export function decodeRecord(bytes: Buffer): StoredRecord {
  const lineEnd = bytes.indexOf(0x0a);
  const [timestamp, key, headers, hasValue] = JSON.parse(bytes.toString('utf8', 0, lineEnd)) as Header;
  return { timestamp, key, headers, value: hasValue ? bytes.subarray(lineEnd + 1) : null };
}
