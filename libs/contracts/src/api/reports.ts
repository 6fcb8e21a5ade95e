import * as z from 'zod';
import { LIMITS } from '../limits';
import { normalizeKey } from '../text/normalize-key';
import { parseRepo, REPO_NAME_RULE } from '../text/repo-name';
import { parseTimestamp, TIMESTAMP_RULE } from '../text/timestamps';
import { truncate } from '../text/truncate';

const STATUS_WORDS = {
  failure: 'failure failed fail failing error errored broken red timedout timeout startupfailure unstable',
  success: 'success successful succeeded passed pass passing ok green fixed',
  cancelled: 'cancelled canceled aborted',
  skipped: 'skipped',
} as const;
export type ReportedStatus = keyof typeof STATUS_WORDS;

const STATUS_BY_WORD = new Map(
  Object.entries(STATUS_WORDS).flatMap(([status, words]) =>
    words.split(' ').map((word) => [word, status as ReportedStatus] as const),
  ),
);

const text = z
  .union([z.string(), z.number()], { error: ({ input }) => (input === undefined ? 'is required' : 'must be text') })
  .transform((value) => String(value).toWellFormed());

function parsedText<T>(read: (input: string) => T | undefined, rule: string): z.ZodType<T> {
  return text.transform((input, context) => {
    const value = read(input);
    if (value === undefined) context.addIssue({ code: 'custom', message: rule });
    return value ?? z.NEVER;
  });
}

function wholeNumber(input: string): number | undefined {
  return /^\d{1,15}$/.test(input) ? Number(input) : undefined;
}

/** Returns the URL without its credentials, or undefined unless it is an http or https URL within the length limit. */
export function parseWebUrl(input: string): string | undefined {
  const url = /^https?:\/\//i.test(input) && URL.canParse(input) ? new URL(input) : undefined;
  if (!url) return undefined;
  url.username = url.password = '';
  return url.href.length <= LIMITS.urlCharacters ? url.href : undefined;
}

// An id is never truncated, because two runs could then share one.
const id = parsedText(
  (input) => (input.length <= LIMITS.nameCharacters ? input : undefined),
  `must be at most ${LIMITS.nameCharacters} characters`,
);
const name = text.transform((input) => truncate(input, LIMITS.nameCharacters));
const count = parsedText(wholeNumber, 'must be a whole number');

/** The event that any CI system can send. */
export const plainEventSchema = z
  .object({
    repo: parsedText(parseRepo, REPO_NAME_RULE).describe('`owner/name`, or a clone or web URL'),
    status: parsedText(
      (input) => STATUS_BY_WORD.get(normalizeKey(input)),
      'must be failure, success, cancelled or skipped (or failed, passed, timed_out and the like)',
    ).describe('`failure` or `success`; `cancelled` and `skipped` are ignored'),
    source: name.optional().describe('The CI system, such as `github-actions` or `gitlab-ci`'),
    workflowName: name.optional(),
    workflowId: id.optional(),
    job: name.optional().describe('The job or matrix leg that reports. Its pass clears only its own failures'),
    runId: id.optional().describe('A run counts once, however often it is reported'),
    runAttempt: count.optional(),
    runNumber: count.optional(),
    runUrl: z
      .unknown()
      .transform((input) => (typeof input === 'string' ? parseWebUrl(input) : undefined))
      .optional()
      .describe('Dropped unless it is an http or https link'),
    message: text.transform((input) => truncate(input, LIMITS.messageCharacters)).optional(),
    branch: name.optional(),
    commit: name.optional(),
    commitAuthor: name.optional().describe('A name, or `Name <address>`'),
    commitAuthorEmail: name.optional().describe('Never shown. It finds the member to notify'),
    actor: name.optional().describe('Who started the run'),
    finishedAt: parsedText(parseTimestamp, TIMESTAMP_RULE).optional(),
    id: id.optional().describe('Used in place of `runId` if that is absent'),
    repoId: id.optional().describe('Lets a renamed repository keep its ticket'),
    repoHost: id.optional().describe('The server on which `repoId` is unique'),
  })
  .meta({ id: 'PlainEvent' });
export type PlainEvent = z.output<typeof plainEventSchema>;

export const receiptSchema = z
  .object({
    accepted: z.int(),
    ignored: z.array(z.object({ reason: z.string(), entry: z.int().optional() })),
  })
  .meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof receiptSchema>;
