import { getOrigin, type BusRecord } from '@crowsnest/bus';
import { ApiError, parseRepo, parseTimestamp } from '@crowsnest/contracts';
import type { IgnoredEvent, ParsedRun } from '../domain/parsed-event';
import { toReport, type Report, type ReportMetadata } from '../domain/report';
import { cdevents } from '../producers/cdevents';
import { lazyPayload } from '../producers/payload';
import { parseBatch } from './parse-batch';

/**
 * Parses a record of the producers' topic: plain events, or CDEvents in any mode. Throws an `ApiError` for an invalid
 * one.
 */
export function parseRecord(record: BusRecord, metadata: ReportMetadata, branchPatterns: readonly string[]): Report[] {
  const { fingerprint, timestamp } = getOrigin(record);
  const recordId = `record:${fingerprint}`;
  // A backlog is read one partition at a time, so only the records' own timestamps can put its runs in order.
  const sentAt = parseTimestamp(String(timestamp));
  return parseEvents(record, branchPatterns).map((parsed, index) =>
    toReport(
      'status' in parsed ? { ...parsed, finishedAt: parsed.finishedAt ?? sentAt } : parsed,
      metadata,
      `${recordId}:${index}`,
    ),
  );
}

function parseEvents(
  { key, value, headers }: BusRecord,
  branchPatterns: readonly string[],
): (ParsedRun | IgnoredEvent)[] {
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
    // This is NDJSON, or it is invalid and `parseBatch` will report why.
    return false;
  }
}
