import {
  decodeText,
  JsonError,
  jsonValues,
  ApiError,
  validationError,
  type FieldError,
  type PlainEvent,
} from '@crowsnest/contracts';
import { assertBatchSize, parsePlainEvent } from '../domain/parse-plain-event';

/** Reads one event, an array or NDJSON. Throws a `Refusal` unless every entry is good. */
export function parseBatch(bytes: Uint8Array): PlainEvent[] {
  const events: PlainEvent[] = [];
  const faults: FieldError[] = [];
  for (const [index, { value, line }] of entriesOf(decodeText(bytes)).entries()) {
    const read = parsePlainEvent(value);
    const where = (message: string): string => (line && line !== index + 1 ? `${message} (line ${line})` : message);
    if (!read.errors) events.push(read.value);
    else faults.push(...read.errors.map((fault) => ({ ...fault, entry: index + 1, message: where(fault.message) })));
  }
  if (faults.length > 0) throw validationError(faults);
  return events;
}

interface Entry {
  readonly value: unknown;
  /** Unknown inside an array. */
  readonly line?: number;
}

function entriesOf(text: string): Entry[] {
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
