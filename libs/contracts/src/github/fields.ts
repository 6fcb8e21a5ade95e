import { z } from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { CONTROL_CHARACTERS } from '../text/control-characters';
import { fitsCharacters } from '../text/truncate';
import { parseTimestamp, TIMESTAMP_RULE } from '../text/timestamps';
import { BLANK } from './errors';

const wellFormed = z.string().overwrite((typed) => typed.toWellFormed());

/** Kept exactly as it is typed. Characters are code points. */
export function prose(most: number): z.ZodString {
  return wellFormed.refine((typed) => fitsCharacters(typed, most), `is too long (maximum is ${most} characters)`);
}

/** Without the spaces around it. */
export function line(most: number): z.ZodString {
  return wellFormed
    .trim()
    .refine((typed) => fitsCharacters(typed, most), `is too long (maximum is ${most} characters)`);
}

export function required(text: z.ZodString): z.ZodString {
  return text.refine((typed) => typed.trim() !== '', BLANK);
}

export const markdown = wellFormed.refine(
  (typed) => Buffer.byteLength(typed) <= CONTENT_LIMITS.bodyBytes,
  `is too long (maximum is ${CONTENT_LIMITS.bodyBytes} bytes)`,
);

/** In a change, absent leaves a field alone, and null or "" clears it. */
export function clearable(text: z.ZodType<string>): z.ZodOptional<z.ZodType<string | null>> {
  return z.preprocess((typed) => (typed === '' ? null : typed), text.nullable()).optional();
}

/** `gh api -f` sends every value as text. */
export const flag = z.preprocess((typed) => (typed === 'true' ? true : typed === 'false' ? false : typed), z.boolean());
export const positiveNumber = z.preprocess(
  (typed) => (typeof typed === 'string' && /^\d+$/.test(typed) ? Number(typed) : typed),
  z.int().min(1),
);

export function oneOf<const Words extends readonly [string, ...string[]]>(...words: Words): z.ZodType<Words[number]> {
  return z.preprocess((typed) => (typeof typed === 'string' ? typed.trim().toLowerCase() : typed), z.enum(words));
}

/** Whether it names an account is for the service to say. */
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
  .transform((typed) => (/^[a-z][a-z\d+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`))
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an http or https URL')
  .transform((url) => (/^[\w:/?#@!$&'()*+,;=.~%-]+$/.test(url) ? url : new URL(url).href));

export const since = z
  .string()
  .transform((typed, context) => {
    // A `+` that was not escaped in the query arrives as a space.
    const instant = parseTimestamp(typed.replace(/(?<=T[\d:.]+) (?=\d)/, '+'));
    if (!instant) context.addIssue({ code: 'custom', message: TIMESTAMP_RULE });
    return instant ?? z.NEVER;
  })
  .optional()
  .describe('Only what was updated at or after this time');

export const direction = oneOf('asc', 'desc').optional();

/** As on GitHub, a number that makes no sense is taken as absent, and unknown parameters are ignored. */
export const listQuerySchema = z.object({
  per_page: z.coerce
    .number()
    .int()
    .min(1)
    .catch(30)
    .transform((size) => Math.min(size, 100)),
  page: z.coerce.number().int().min(1).catch(1),
  after: z.string().optional().describe('The cursor in a `Link` header'),
});
export type ListQuery = z.infer<typeof listQuerySchema>;
