import { describeStall, ROUTES, type RadarRepository } from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut, ToolError } from '../answer';
import { parseId, unwrap } from '../references';
import { defineTool, limitArgument, optional, READS_ONLY, textArgument } from '../tool';

const MAX_PAGES = 10;

export const getRadar = defineTool({
  name: 'get_radar',
  title: 'Read a radar',
  description:
    "Reads one of the caller's radars, which are lists of repositories whose stars and releases are tracked. Those that gained the most stars this week come first, with signals such as a spike. Without `radar`, it lists the radars.",
  annotations: READS_ONLY,
  input: z.strictObject({
    radar: optional(textArgument).describe("The radar's name, id or link."),
    limit: limitArgument(15),
  }),
  async run({ radar: input, limit }, { api, publicUrl }) {
    const radars = await api.listUpTo(ROUTES.listRadars, {}, MAX_PAGES);
    const choices = { radars: radars.items.map(({ name, repoCount }) => ({ name, repoCount })) };
    if (input === undefined)
      return { summary: [`The caller has ${count(radars.items.length, 'radar')}.`], data: choices };

    const wantedId = parseId(input);
    const wantedName = unwrap(input).toLowerCase();
    const radar = radars.items.find(({ id, name }) => id === wantedId || name.toLowerCase() === wantedName);
    if (!radar) throw new ToolError('The caller has no such radar. Give the name of one of theirs.', choices);
    const { items, isComplete } = await api.listUpTo(ROUTES.listRadarRepos, { params: [radar.id] }, MAX_PAGES);
    const shown = items.sort(byWeeklyChange).slice(0, limit);
    return {
      summary: [
        `The radar has ${count(radar.repoCount, 'repository', 'repositories')}.`,
        Boolean(radar.sourceStatus?.message) && "Warning: The radar's source has a problem. See `sourceProblem`.",
        items.length > limit && `The list is cut to ${limit}. Raise \`limit\` to see more.`,
        !isComplete && `Only the first ${items.length} were compared.`,
        shown.some(({ isStale }) => isStale) && 'Warning: Some figures are out of date. They have `staleSince`.',
      ],
      data: {
        radar: radar.name,
        url: `${publicUrl}/radars/${radar.id}`,
        sourceProblem: radar.sourceStatus?.message ?? undefined,
        repos: shown.map(presentRepo),
      },
    };
  },
});

/** Those without a figure for this week come last. */
function byWeeklyChange(a: RadarRepository, b: RadarRepository): number {
  const rank = ({ weeklyChange, isReadingCurrent }: RadarRepository): number =>
    (isReadingCurrent ? weeklyChange : null) ?? Number.MIN_SAFE_INTEGER;
  return rank(b) - rank(a);
}

function presentRepo(repo: RadarRepository): object {
  const { fullName, description, currentStars, weeklyChange, signals, latestRelease, isStale, fetchedAt } = repo;
  return {
    repo: fullName,
    description: cut(description, 150),
    stars: currentStars,
    weeklyChange,
    weeklyChangeEndedAt: repo.isReadingCurrent ? undefined : (repo.lastReadingAt ?? undefined),
    reason: repo.reason ?? undefined,
    signals,
    precedingRelease: repo.precedingRelease ?? undefined,
    isArchived: repo.isArchived || undefined,
    stall: repo.stall ? describeStall(repo.stall) : undefined,
    latestRelease,
    staleSince: isStale ? (fetchedAt ?? 'never fetched') : undefined,
  };
}
