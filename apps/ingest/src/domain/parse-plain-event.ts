import {
  ApiError,
  LIMITS,
  normalizeKey,
  plainEventSchema,
  validate,
  type PlainEvent,
  type ValidationResult,
} from '@crowsnest/contracts';

const FIELDS = Object.keys(plainEventSchema.shape);
const FIELD_BY_SPELLING = new Map(FIELDS.flatMap((field) => [field, normalizeKey(field)].map((word) => [word, field])));

/**
 * Accepts an event as people write it: field names in any case or style, padded values, and null or "" for absent
 * fields.
 */
export function parsePlainEvent(entry: unknown): ValidationResult<PlainEvent> {
  if (typeof entry !== 'object' || entry === null || Array.isArray(entry)) {
    return { errors: [{ message: 'must be a JSON object with `repo` and `status`' }] };
  }

  const fields: Record<string, unknown> = {};
  for (const [name, given] of Object.entries(entry as Record<string, unknown>)) {
    const field = FIELD_BY_SPELLING.get(name) ?? FIELD_BY_SPELLING.get(normalizeKey(name));
    const value = typeof given === 'string' ? given.trim() : given;
    if (!field || value === null || value === undefined || value === '') continue;
    if (field in fields && fields[field] !== value) {
      return { errors: [{ field, message: 'is given twice, in two spellings, with different values' }] };
    }
    fields[field] = value;
  }

  return validate(plainEventSchema, fields);
}

export function assertBatchSize(events: number): void {
  if (events > LIMITS.eventsPerBatch)
    throw new ApiError('too-large', `The batch is over the limit of ${LIMITS.eventsPerBatch} events.`);
}
