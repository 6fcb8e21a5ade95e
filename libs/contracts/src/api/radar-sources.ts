import * as z from 'zod';
import { lineSchema, parsedString } from '../common/fields';
import { timestampSchema } from '../common/timestamp';

/** GitHub takes 256 characters of words, and does not count qualifiers. */
const MAX_SEARCH_CHARACTERS = 1_000;

/** GitHub has no such qualifier. It is turned into `created:` each day, so that the age limit moves with the date. */
export const AGE_QUALIFIER = /(?<=^|\s)age:([<>])=?(\d{1,4})([dwmy])(?=\s|$)/gi;

/** In `starredBy`, the caller's own GitHub login. */
export const OWN_LOGIN = '@me';

function parseLogin(input: string): string | undefined {
  return /^(?:@|(?:https?:\/\/)?[\w-]+\.[\w.-]+\/(?:orgs\/)?)?([\w-]{1,39})(?:\/\*?)?(?:\?tab=\w+)?$/.exec(input)?.[1];
}

export const newRadarSourceSchema = z
  .strictObject({
    owner: parsedString(parseLogin, 'must be a GitHub user or organization')
      .optional()
      .describe("A user's or an organization's public repositories"),
    starredBy: parsedString((input) => (input === OWN_LOGIN ? input : parseLogin(input)), 'must be a GitHub login')
      .optional()
      .describe(`The public repositories that this GitHub login has starred. \`${OWN_LOGIN}\` means my own`),
    search: lineSchema(MAX_SEARCH_CHARACTERS)
      .refine(
        (search) => !/(^|\s)age:/i.test(search.replace(AGE_QUALIFIER, '')),
        'must give an age such as age:<90d or age:>2y',
      )
      .optional()
      .describe(
        "GitHub's search for repositories, such as `topic:llm language:rust stars:>100`. It also takes `age:<90d`",
      ),
    limit: z.int().min(1).optional().describe('The most entries that it may choose. By default it fills the radar'),
  })
  .refine(
    ({ owner, starredBy, search }) => [owner, starredBy, search].filter((value) => value !== undefined).length === 1,
    'must have exactly one of owner, starredBy and search',
  );

export const radarSourceSchema = z
  .object({ owner: z.string(), starredBy: z.string(), search: z.string(), limit: z.int() })
  .partial()
  .meta({ id: 'RadarSource' });
export type RadarSource = z.infer<typeof radarSourceSchema>;

export const sourceStatusSchema = z.object({
  state: z
    .enum(['pending', 'ok', 'cutOff', 'incomplete', 'failed'])
    .describe("The outcome of the source's last listing"),
  message: z.string().nullable().describe('What is wrong, if anything is'),
  listedAt: timestampSchema.nullable().describe('When GitHub last listed the source'),
  candidateCount: z.int(),
  unreadCount: z.int().describe('The number of candidates whose past has not been read yet'),
});
export type SourceStatus = z.infer<typeof sourceStatusSchema>;

export const momentumSchema = z
  .object({
    score: z.number().describe('The recent daily gain, relative to what is usual for the repository'),
    gain: z.int().describe('The change in stars over `days`'),
    days: z.int().describe('7, unless there are fewer days of readings'),
    usualWeeklyGain: z.int().nullable().describe('In the four weeks before. Null if too few of those days are known'),
    stars: z.int(),
    recordedAt: timestampSchema.describe('The UTC day of the latest reading'),
  })
  .meta({ id: 'Momentum' });
export type Momentum = z.infer<typeof momentumSchema>;

export const hiddenRepoSchema = z.object({ githubRepoId: z.int(), fullName: z.string(), hiddenAt: timestampSchema });
export type HiddenRepo = z.infer<typeof hiddenRepoSchema>;
