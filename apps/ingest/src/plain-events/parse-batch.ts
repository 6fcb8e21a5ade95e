import {
  ApiError,
  decodeText,
  JsonError,
  jsonValues,
  validationError,
  type FieldError,
  type PlainEvent,
} from '@crowsnest/contracts';
import { assertBatchSize, parsePlainEvent } from '../domain/parse-plain-event';

/** Parses one event, an array or NDJSON. Throws an `ApiError` unless every entry is valid. */
export function parseBatch(bytes: Uint8Array): PlainEvent[] {
  const events: PlainEvent[] = [];
  const errors: FieldError[] = [];
  for (const [index, { value, line }] of parseEntries(decodeText(bytes)).entries()) {
    const read = parsePlainEvent(value);
    const where = (message: string): string => (line && line !== index + 1 ? `${message} (line ${line})` : message);
    if (!read.errors) events.push(read.value);
    else errors.push(...read.errors.map((error) => ({ ...error, entry: index + 1, message: where(error.message) })));
  }
  if (errors.length > 0) throw validationError(errors);
  return events;
}

interface Entry {
  readonly value: unknown;
  /** Not known for an element of an array. */
  readonly line?: number;
}

function parseEntries(text: string): Entry[] {
  if (text.trim() === '') throw new ApiError('bad-input', 'There is no event: send JSON with `repo` and `status`.');
  const entries: Entry[] = [];
  try {
    for (const { value, line } of jsonValues(text)) {
      assertBatchSize(entries.length + (Array.isArray(value) ? value.length : 1));
      if (Array.isArray(value)) entries.push(...value.map((element: unknown) => ({ value: element })));
      else entries.push({ value, line });
    }
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    const entry = entries.length + (error.element ?? 1);
    throw validationError([
      { entry, message: error.element ? error.message : `${error.message} (line ${error.line})` },
    ]);
  }
  return entries;
}
