import type * as z from 'zod';
import type { FieldError } from './problem';

/** Phrases zod's issues so that they follow the field's name in a sentence. A schema's own message takes precedence. */
const errorMessages: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined || issue.input === null) return 'is required';
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case 'invalid_value':
      return issue.input === undefined ? 'is required' : `must be one of: ${issue.values.join(', ')}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    case 'too_small':
      return issue.origin in UNITS && issue.minimum === 1 ? 'must not be empty' : `must be at least ${issue.minimum}`;
    default:
      return undefined;
  }
};

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  int: 'a whole number',
  object: 'a JSON object',
  array: 'a list',
};
const UNITS: Readonly<Record<string, string>> = { string: ' characters', array: ' items' };

export const UNKNOWN_FIELD = 'is not a known field';

export type ValidationResult<T> =
  { readonly value: T; readonly errors?: undefined } | { readonly errors: FieldError[] };

/** Parses input from outside. */
export function validate<T>(schema: z.ZodType<T>, input: unknown): ValidationResult<T> {
  // Passing an error map slows every parse, so only a failed parse is repeated with it.
  const quick = schema.safeParse(input);
  if (quick.success) return { value: quick.data };
  return { errors: toFieldErrors(schema.safeParse(input, { error: errorMessages }).error ?? quick.error) };
}

function toFieldErrors(error: z.ZodError): FieldError[] {
  return error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({
          field: [...issue.path, key.slice(0, 100)].join('.'),
          message: UNKNOWN_FIELD,
        }))
      : [{ field: issue.path.join('.') || undefined, message: issue.message }],
  );
}
