import type * as z from 'zod';
import { describeFieldError, type FieldError } from './problem';
import { validate } from './validate';

/** The `code` of each problem document, with its HTTP status. */
export const API_ERROR_STATUS = {
  moved: 301,
  'moved-for-write': 307,
  'bad-input': 400,
  unauthenticated: 401,
  'bad-signature': 401,
  forbidden: 403,
  'not-found': 404,
  'not-mergeable': 405,
  'not-acceptable': 406,
  'head-moved': 409,
  'name-taken': 409,
  'ticket-merged': 409,
  'not-red': 409,
  'cause-closed': 409,
  'not-replayable': 409,
  'already-tracked': 409,
  'not-tracked': 409,
  'no-source': 409,
  'already-watched': 409,
  'already-mirrored': 409,
  'import-incomplete': 409,
  'channel-off': 409,
  superseded: 409,
  'tracker-off': 409,
  'already-linked': 409,
  'last-admin': 409,
  'team-in-use': 409,
  'not-embedded': 409,
  gone: 410,
  'stale-version': 412,
  'too-large': 413,
  'unsupported-encoding': 415,
  invalid: 422,
  'limit-reached': 422,
  'rate-limited': 429,
  overloaded: 429,
  'disk-full': 503,
  'github-unavailable': 503,
  'provider-unavailable': 503,
  'service-not-configured': 503,
} as const;
export type ApiErrorCode = keyof typeof API_ERROR_STATUS;

/** An expected error. Nothing has been changed, and the message tells the caller why. */
export class ApiError extends Error {
  constructor(
    readonly code: ApiErrorCode,
    message: string,
    readonly fieldErrors?: readonly FieldError[],
  ) {
    super(message);
  }
}

export const MAX_FIELD_ERRORS = 20;

export function validationError(fieldErrors: readonly FieldError[], code: ApiErrorCode = 'bad-input'): ApiError {
  const shown = fieldErrors.slice(0, MAX_FIELD_ERRORS);
  const rest = fieldErrors.length > shown.length ? [`and ${fieldErrors.length - shown.length} more`] : [];
  return new ApiError(code, [...shown.map(describeFieldError), ...rest].join('; '), shown);
}

export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const checked = validate(schema, input);
  if (checked.errors) throw validationError(checked.errors);
  return checked.value;
}
