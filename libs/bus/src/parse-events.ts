import { cloudEventSchema, describeFieldError, validate } from '@crowsnest/contracts';
import type * as z from 'zod';
import type { BusRecord } from './bus';
import type { Rejection } from './dead-letters';

export interface ParsedEvents<Event> {
  readonly events: Event[];
  readonly rejections: Rejection[];
}

/** Parses records as events. A well-formed event of an unknown type is skipped: a newer release may have sent it. */
export function parseEvents<Event>(records: readonly BusRecord[], schema: z.ZodType<Event>): ParsedEvents<Event> {
  const parsed: ParsedEvents<Event> = { events: [], rejections: [] };
  for (const record of records) {
    const document = parseDocument(record.value);
    if (!document) {
      parsed.rejections.push({ record, reason: 'The record is not a JSON object' });
      continue;
    }
    const result = validate(schema, document);
    if (!result.errors) {
      parsed.events.push(result.value);
      continue;
    }
    const { errors } = result;
    const isNewerType = errors.some(({ field }) => field === 'type') && cloudEventSchema.safeParse(document).success;
    if (!isNewerType) parsed.rejections.push({ record, reason: errors.map(describeFieldError).join('; ') });
  }
  return parsed;
}

function parseDocument(value: Buffer | null): object | null {
  try {
    const document: unknown = JSON.parse(value?.toString() ?? 'null');
    return typeof document === 'object' ? document : null;
  } catch {
    return null;
  }
}
