import { validate, cloudEventSchema, describeFieldError } from '@crowsnest/contracts';
import type { z } from 'zod';
import type { BusRecord } from './bus';
import type { Rejection } from './dead-letters';

export interface ParsedEvents<Event> {
  readonly events: Event[];
  readonly rejections: Rejection[];
}

/** Parses records as events. A well-formed event of an unknown type is skipped: a newer release may have sent it. */
export function parseEvents<Event>(records: readonly BusRecord[], schema: z.ZodType<Event>): ParsedEvents<Event> {
  const read: ParsedEvents<Event> = { events: [], rejections: [] };
  for (const record of records) {
    const document = parseDocument(record.value);
    if (!document) {
      read.rejections.push({ record, reason: 'The record is not a JSON object' });
      continue;
    }
    const checked = validate(schema, document);
    if (!checked.errors) {
      read.events.push(checked.value);
      continue;
    }
    const { errors: faults } = checked;
    const isNewerType = faults.some(({ field }) => field === 'type') && cloudEventSchema.safeParse(document).success;
    if (!isNewerType) read.rejections.push({ record, reason: faults.map(describeFieldError).join('; ') });
  }
  return read;
}

function parseDocument(value: Buffer | null): object | null {
  try {
    const document: unknown = JSON.parse(value?.toString() ?? 'null');
    return typeof document === 'object' ? document : null;
  } catch {
    return null;
  }
}
