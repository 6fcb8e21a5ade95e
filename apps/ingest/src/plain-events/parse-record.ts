import { originOf, type BusRecord } from '@crowsnest/bus';
import { parseRepo, parseTimestamp, ApiError } from '@crowsnest/contracts';
import { cdevents } from '../producers/cdevents';
import type { ParsedEvent } from '../producers/producer';
import { toReport, type ReportMetadata, type Report } from '../domain/report';
import { lazyPayload } from '../producers/payload';
import { parseBatch } from './parse-batch';

/** Reads a record of the producers' topic: plain events, or CDEvents in any mode. Throws a `Refusal` for a bad one. */
export function parseRecord(record: BusRecord, metadata: ReportMetadata, branchPatterns: readonly string[]): Report[] {
  const { fingerprint, timestamp } = originOf(record);
  const recordId = `record:${fingerprint}`;
  // A backlog is read partition by partition, so only the records' own times rank its runs.
  const sentAt = parseTimestamp(String(timestamp));
  return readingsIn(record, branchPatterns).map((reading, place) =>
    toReport(
      'status' in reading ? { ...reading, finishedAt: reading.finishedAt ?? sentAt } : reading,
      metadata,
      `${recordId}:${place}`,
    ),
  );
}

function readingsIn({ key, value, headers }: BusRecord, branchPatterns: readonly string[]): ParsedEvent[] {
  const isBinary = 'ce_type' in headers;
  if (value === null && isBinary) return [{ ignored: 'The record is a tombstone.' }];
  if (value === null) throw new ApiError('bad-input', 'The record has a null value.');
  const payload = lazyPayload(value);
  if (!isBinary && !isCloudEvent(value, payload)) return parseBatch(value);
  const hints = { repo: key && parseRepo(key) ? key : undefined };
  return [
    cdevents.read({ header: (name) => headers[name.replace('ce-', 'ce_')], payload, hints, branchPatterns }),
  ].flat();
}

/** A plain event may mention either word, but it has a status. */
function isCloudEvent(value: Buffer, payload: () => unknown): boolean {
  if (!value.includes('dev.cdevents.') && !value.includes('"specversion"')) return false;
  try {
    const [first] = [payload()].flat();
    const fields = Object.keys(first ?? {}).map((name) => name.toLowerCase());
    return !fields.includes('status') && (fields.includes('specversion') || fields.includes('context'));
  } catch {
    // NDJSON, or broken in a way that the plain reader names.
    return false;
  }
}
