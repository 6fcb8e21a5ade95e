import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { CONTROL_CHARACTERS } from '../text/control-characters';
import { parseTimestamp, TIMESTAMP_RULE } from '../text/timestamps';
import { fitsCharacters } from '../text/truncate';
import { BLANK } from './errors';

const wellFormed = z.string().overwrite((input) => input.toWellFormed());

/** Text that is stored exactly as given. The limit counts code points. */
export function freeText(max: number): z.ZodString {
  return wellFormed.refine((input) => fitsCharacters(input, max), `is too long (maximum is ${max} characters)`);
}

/** Text that is trimmed. */
export function line(max: number): z.ZodString {
  return wellFormed.trim().refine((input) => fitsCharacters(input, max), `is too long (maximum is ${max} characters)`);
}

export function required(text: z.ZodString): z.ZodString {
  return text.refine((input) => input.trim() !== '', BLANK);
}

/** A title such as 2 or 2.5 arrives as a number from `gh api -F`. */
export const title = z.preprocess(
  (input) => (typeof input === 'number' ? String(input) : input),
  required(line(CONTENT_LIMITS.titleCharacters)),
);

export const markdown = wellFormed.refine(
  (input) => Buffer.byteLength(input) <= CONTENT_LIMITS.bodyBytes,
  `is too long (maximum is ${CONTENT_LIMITS.bodyBytes} bytes)`,
);

/** In a patch, an absent field is left unchanged, and null or "" clears it. */
export function clearable<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | null>> {
  return z.preprocess((input) => (input === '' ? null : input), schema.nullable()).optional();
}

/** `gh api -f` sends every value as text. */
export const flag = z.preprocess((input) => (input === 'true' ? true : input === 'false' ? false : input), z.boolean());
export const positiveNumber = z.preprocess(
  (input) => (typeof input === 'string' && /^\d+$/.test(input) ? Number(input) : input),
  z.int().min(1),
);

export function oneOf<const Words extends readonly [string, ...string[]]>(...words: Words): z.ZodType<Words[number]> {
  return z.preprocess((input) => (typeof input === 'string' ? input.trim().toLowerCase() : input), z.enum(words));
}

/** The service checks that the account exists. */
export const accountName = line(100);

export const branchName = required(line(CONTENT_LIMITS.nameCharacters)).regex(
  new RegExp(String.raw`^[^\s${CONTROL_CHARACTERS}~^:?*\[\\]*$`),
  'is not a valid branch name',
);

export const commitSha = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\da-f]{4,64}$/, 'must be a commit SHA');

export const webAddress = line(CONTENT_LIMITS.nameCharacters)
  .transform((input) => (/^[a-z][a-z\d+.-]*:(?!\d)/i.test(input) ? input : `https://${input}`))
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an http or https URL')
  .transform((url) => (/^[\w:/?#@!$&'()*+,;=.~%-]+$/.test(url) ? url : new URL(url).href));

export const timestamp = z.string().transform((input, context) => {
  // A `+` that was not escaped in the query arrives as a space.
  const instant = parseTimestamp(input.replace(/(?<=T[\d:.]+) (?=\d)/, '+'));
  if (!instant) context.addIssue({ code: 'custom', message: TIMESTAMP_RULE });
  return instant ?? z.NEVER;
});

export const since = timestamp.optional().describe('Only what was updated at or after this time');

export const direction = oneOf('asc', 'desc').optional();

/** As on GitHub, an invalid number is treated as absent, and unknown parameters are ignored. */
export const listQuerySchema = z.object({
  per_page: z.coerce
    .number()
    .int()
    .min(1)
    .catch(30)
    .transform((size) => Math.min(size, 100)),
  page: z.coerce.number().int().min(1).catch(1),
  after: z.string().optional().describe('The cursor in a `Link` header'),
  before: z.string().optional().describe('The cursor in the `prev` link of a `Link` header'),
});
export type ListQuery = z.infer<typeof listQuerySchema>;
