import * as z from 'zod';
import { LIMITS } from '../limits';
import { NO_CONTROL_CHARACTERS } from '../text/control-characters';
import { parseDuration } from '../text/durations';
import { normalizeKey } from '../text/normalize-key';
import { parseRepo, repoPatternSchema } from '../text/repo-name';

/** A schema that parses trimmed text with `read`, and fails with the message `rule` if that returns undefined. */
export function parsedString<T>(read: (input: string) => T | undefined, rule: string): z.ZodType<T, string> {
  return z.string().transform((input, context) => {
    const value = read(input.trim());
    if (value === undefined) context.addIssue({ code: 'custom', message: rule });
    return value ?? z.NEVER;
  });
}

/** One line of text. */
export function lineSchema(max?: number): z.ZodString {
  const text = z.string().trim().min(1);
  return (max === undefined ? text : text.max(max))
    .regex(NO_CONTROL_CHARACTERS, 'must not hold control characters')
    .overwrite((line) => line.toWellFormed());
}

export const teamSchema = lineSchema(LIMITS.teamCharacters);

/** Internal relays take addresses such as `root@localhost`. */
export const emailSchema = z.string().trim().max(320).regex(z.regexes.html5Email, 'must be an e-mail address');

const DURATION_RULE = 'must be a duration from 1s to 400d, such as 90m or 26h';

export const durationSchema = z
  .string({ error: DURATION_RULE })
  .trim()
  .refine((input) => {
    const seconds = parseDuration(input) ?? 0;
    return seconds >= 1 && seconds <= LIMITS.historyDays * 86_400;
  }, DURATION_RULE);

export const queryFlagSchema = z.stringbool({ error: 'must be true or false' });

/** One repository by its name or URL, or many by a pattern. */
export const repoScopeSchema = parsedString(
  (input) =>
    input.includes('*') ? repoPatternSchema.safeParse(input).data?.replace(/\*+/g, '*') : parseRepo(input)?.name,
  'must be owner/name, or a glob such as acme/* (not a regular expression)',
);

/** One of some words, in any letter case, with or without hyphens or a plural s. */
export function keywordSchema<Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess((input) => {
    const bare = typeof input === 'string' ? normalizeKey(input) : undefined;
    return words.find((word) => [word, `${word}s`].some((form) => normalizeKey(form) === bare)) ?? input;
  }, z.enum(words));
}
