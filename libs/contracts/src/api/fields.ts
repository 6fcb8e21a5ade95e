import { z } from 'zod';
import { LIMITS } from '../limits';
import { NO_CONTROL_CHARACTERS } from '../text/control-characters';
import { parseDuration } from '../text/durations';
import { parseRepo, repoPatternSchema } from '../text/repo-name';

/** Text as people type it, read as a value or refused with the rule. */
export function parsedString<T>(read: (typed: string) => T | undefined, rule: string): z.ZodType<T, string> {
  return z.string().transform((typed, context) => {
    const value = read(typed.trim());
    if (value === undefined) context.addIssue({ code: 'custom', message: rule });
    return value ?? z.NEVER;
  });
}

/** One line of text. */
export function lineSchema(most?: number): z.ZodString {
  const text = z.string().trim().min(1);
  return (most === undefined ? text : text.max(most))
    .regex(NO_CONTROL_CHARACTERS, 'must not hold control characters')
    .overwrite((line) => line.toWellFormed());
}

export const teamSchema = lineSchema(LIMITS.teamCharacters);

const DURATION_RULE = 'must be a duration from 1s to 400d, such as 90m or 26h';

export const durationSchema = z
  .string({ error: DURATION_RULE })
  .trim()
  .refine((typed) => {
    const seconds = parseDuration(typed) ?? 0;
    return seconds >= 1 && seconds <= LIMITS.historyDays * 86_400;
  }, DURATION_RULE);

export const queryFlagSchema = z.stringbool({ error: 'must be true or false' });

/** One repository by its name or URL, or many by a pattern. */
export const repoScopeSchema = parsedString(
  (typed) =>
    typed.includes('*') ? repoPatternSchema.safeParse(typed).data?.replace(/\*+/g, '*') : parseRepo(typed)?.name,
  'must be owner/name, or a glob such as acme/* (not a regular expression)',
);
