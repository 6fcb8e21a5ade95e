import { z } from 'zod';
import { LIMITS } from '../limits';
import { parseRepo, REPO_NAME_RULE } from '../text/repo-name';
import { truncate } from '../text/truncate';
import { parseTimestamp, TIMESTAMP_RULE } from '../text/timestamps';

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

/** `run_id`, `Run ID` and `runId` are one word. */
export function normalizeKey(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, '');
}

const text = z
  .union([z.string(), z.number()], { error: ({ input }) => (input === undefined ? 'is required' : 'must be text') })
  .transform((value) => String(value).toWellFormed());

function textReadAs<T>(read: (typed: string) => T | undefined, rule: string): z.ZodType<T> {
  return text.transform((typed, context) => {
    const value = read(typed);
    if (value === undefined) context.addIssue({ code: 'custom', message: rule });
    return value ?? z.NEVER;
  });
}

function wholeNumber(typed: string): number | undefined {
  return /^\d{1,15}$/.test(typed) ? Number(typed) : undefined;
}

/** Without its password, if it is an http or https link of a sane length. */
export function parseWebUrl(typed: string): string | undefined {
  const url = /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url) return undefined;
  url.username = url.password = '';
  return url.href.length <= LIMITS.urlCharacters ? url.href : undefined;
}

// An id cannot be cut, or two runs could become one.
const id = textReadAs(
  (typed) => (typed.length <= LIMITS.nameCharacters ? typed : undefined),
  `must be at most ${LIMITS.nameCharacters} characters`,
);
const name = text.transform((typed) => truncate(typed, LIMITS.nameCharacters));
const count = textReadAs(wholeNumber, 'must be a whole number');

/** The event that any CI system can send. */
export const plainEventSchema = z
  .object({
    repo: textReadAs(parseRepo, REPO_NAME_RULE).describe('`owner/name`, or a clone or web URL'),
    status: textReadAs(
      (typed) => STATUS_BY_WORD.get(normalizeKey(typed)),
      'must be failure, success, cancelled or skipped (or failed, passed, timed_out and the like)',
    ).describe('`failure` or `success`; `cancelled` and `skipped` are ignored'),
    source: name.optional().describe('The CI system, such as `github-actions` or `gitlab-ci`'),
    workflowName: name.optional(),
    workflowId: id.optional(),
    runId: id.optional().describe('A run counts once, however often it is reported'),
    runAttempt: count.optional(),
    runNumber: count.optional(),
    runUrl: z
      .unknown()
      .transform((typed) => (typeof typed === 'string' ? parseWebUrl(typed) : undefined))
      .optional()
      .describe('Dropped unless it is an http or https link'),
    message: text.transform((typed) => truncate(typed, LIMITS.messageCharacters)).optional(),
    branch: name.optional(),
    commit: name.optional(),
    finishedAt: textReadAs(parseTimestamp, TIMESTAMP_RULE).optional(),
    id: id.optional().describe('Stands in for `runId` where there is none'),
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
