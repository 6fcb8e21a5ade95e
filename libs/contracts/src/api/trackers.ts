import * as z from 'zod';
import {
  durationSchema,
  emailSchema,
  keywordSchema,
  lineSchema,
  parsedString,
  repoScopeSchema,
  teamSchema,
} from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { PRIORITIES, prioritySchema } from './priority';

export const TRACKER_KINDS = ['jira', 'jira-data-center', 'github'] as const;
export type TrackerKind = (typeof TRACKER_KINDS)[number];

export const TRACKER_LIMITS = { trackers: 40, labels: 20, fieldsCharacters: 4_000, itemsByRulePerHour: 20 } as const;

const FIXED_ACTIONS = ['close', 'comment'] as const;

/** Takes the address of a site or of one of its issues, with or without its scheme. */
function parseSiteUrl(input: string): string | undefined {
  const text = input.includes('://') ? input : `https://${input}`;
  if (text.length > LIMITS.urlCharacters || !URL.canParse(text)) return undefined;
  const { protocol, username, password, origin, pathname } = new URL(text);
  if (!/^https?:$/.test(protocol) || username || password) return undefined;
  return origin + pathname.replace(/\/(browse|secure|projects|jira\/software|rest\/api)\/.*/, '').replace(/\/+$/, '');
}

const ruleInputSchema = z.strictObject({
  redFor: durationSchema.describe('How long a ticket is red before it gets an item'),
  priorities: z.array(keywordSchema(PRIORITIES)).max(20).nullish().describe('By default all'),
  repos: z.array(repoScopeSchema).max(LIMITS.patternsPerRule).nullish().describe('Names or patterns; by default all'),
  teams: z.array(teamSchema).max(LIMITS.patternsPerRule).nullish().describe('By default all'),
});

const flagSchema = z.boolean({ error: 'must be true or false' });

const settingFields = z.strictObject({
  name: lineSchema(LIMITS.teamCharacters),
  url: parsedString(parseSiteUrl, 'must be an http or https URL without a login')
    .optional()
    .describe('The address of Jira, or of GitHub Enterprise Server. For `github`, the default is `https://github.com`'),
  project: lineSchema(LIMITS.nameCharacters).describe("A Jira project's key, or a GitHub repository"),
  email: emailSchema.nullish().describe('For Jira Cloud: the account that the token belongs to'),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,2000}$/, 'must be a token, without spaces')
    .describe('It is never shown again'),
  issueType: lineSchema(100).nullish().describe('For Jira; by default `Task`'),
  labels: z.array(lineSchema(50)).max(TRACKER_LIMITS.labels).optional(),
  fields: z
    .record(z.string(), z.unknown())
    .refine(
      (fields) => JSON.stringify(fields).length <= TRACKER_LIMITS.fieldsCharacters,
      `must be at most ${TRACKER_LIMITS.fieldsCharacters} characters of JSON`,
    )
    .optional()
    .describe("More fields of each new item, as the tracker's API takes them"),
  onFixed: keywordSchema(FIXED_ACTIONS)
    .optional()
    .describe('What happens to an item once the build is fixed; by default `close`'),
  closeTransition: lineSchema(100)
    .nullish()
    .describe('For Jira: the transition or status that closes an item. By default it is the one that means done'),
  allowPublic: flagSchema.optional().describe('For GitHub: whether names and log lines may go to a public repository'),
  rule: ruleInputSchema.nullish().describe('Which tickets get an item without anyone asking; by default none'),
  isEnabled: flagSchema.optional(),
});

export const newTrackerSchema = settingFields.extend({ kind: keywordSchema(TRACKER_KINDS) });
export type NewTracker = z.infer<typeof newTrackerSchema>;

export const trackerPatchSchema = settingFields.partial();
export type TrackerPatch = z.infer<typeof trackerPatchSchema>;

/** The values of the settings that a new tracker leaves out. */
export const TRACKER_DEFAULTS = {
  email: null,
  issueType: null,
  labels: [],
  fields: {},
  onFixed: 'close',
  closeTransition: null,
  allowPublic: false,
  rule: null,
  isEnabled: true,
} satisfies TrackerPatch;

const trackerRuleSchema = z.object({
  redFor: z.string(),
  priorities: z.array(prioritySchema).nullish(),
  repos: z.array(z.string()).nullish(),
  teams: z.array(z.string()).nullish(),
});
export type TrackerRule = z.infer<typeof trackerRuleSchema>;

export const trackerSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    kind: z.enum(TRACKER_KINDS),
    project: z.string(),
    isEnabled: z.boolean(),
    url: z.string().optional().describe('Only admins see this field and those after it'),
    email: z.string().nullish(),
    issueType: z.string().nullish(),
    labels: z.array(z.string()).optional(),
    fields: z.record(z.string(), z.unknown()).optional(),
    onFixed: z.enum(FIXED_ACTIONS).optional(),
    closeTransition: z.string().nullish(),
    allowPublic: z.boolean().optional(),
    rule: trackerRuleSchema.nullish(),
    createdAt: timestampSchema.optional(),
    error: z.string().nullish().describe('The latest error among its items that have one'),
    warnings: warningsSchema,
  })
  .meta({ id: 'Tracker' });
export type Tracker = z.infer<typeof trackerSchema>;

export const trackerPreviewRequestSchema = newTrackerSchema.extend({
  id: z.uuid().optional().describe('The tracker to change. Without it, a new one is meant'),
});
export type TrackerPreviewRequest = z.infer<typeof trackerPreviewRequestSchema>;

export const trackerPreviewSchema = trackerSchema.extend({
  changedSecrets: z.array(z.string()).describe('`token`, if it differs from the stored one'),
});
export type TrackerPreview = z.infer<typeof trackerPreviewSchema>;

export const trackerTestSchema = z.object({ error: z.string().nullable().describe('Null if the project can be used') });
export type TrackerTest = z.infer<typeof trackerTestSchema>;

export const newTrackerItemSchema = z.strictObject({
  tracker: lineSchema(LIMITS.teamCharacters).optional().describe('Its name or id. It is needed if there are several'),
  key: lineSchema(LIMITS.urlCharacters)
    .optional()
    .describe('The key or URL of an existing item, to link in place of a new one'),
});
export type NewTrackerItem = z.infer<typeof newTrackerItemSchema>;

export const trackerItemSchema = z
  .object({
    id: z.uuid(),
    trackerId: z.uuid(),
    tracker: z.string().describe("The tracker's name"),
    ticketId: z.uuid().nullable(),
    episode: z.int().nullable(),
    causeId: z.uuid().nullable(),
    status: z
      .enum(['pending', 'open', 'closed'])
      .describe('`pending` until it exists in the tracker, and `closed` if Crowsnest has closed it'),
    key: z.string().nullable().describe('Such as `OPS-12` or `acme/ops#12`'),
    url: z.string().nullable(),
    isLinked: z.boolean().describe('Whether it was linked by hand. Such an item gets comments, and is never closed'),
    requestedBy: z.string().nullable().describe("A login, or null for the tracker's rule"),
    createdAt: timestampSchema,
    error: z.string().nullable().describe('Why the last call to the tracker failed'),
    nextAttemptAt: timestampSchema.nullable().describe('When that call is retried. Null if it waits for a person'),
  })
  .meta({ id: 'TrackerItem' });
export type TrackerItem = z.infer<typeof trackerItemSchema>;
