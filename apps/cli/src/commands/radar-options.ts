import { OWN_LOGIN, RADAR_RELEASE_LEVELS, type RadarSource } from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { CliError, ExitCode } from '../output/cli-error';
import type { JsonOption } from '../output/print';
import { collectCommaSeparated, parsePositiveInteger } from './options';

export interface RadarOptions extends JsonOption {
  readonly owner?: string;
  readonly starredBy?: string | true;
  readonly search?: string;
  readonly topic?: string[];
  readonly language?: string;
  readonly maxAge?: string;
  readonly minStars?: number;
  readonly limit?: number;
  /** False after `--no-source`. */
  readonly source?: boolean;
  readonly channels?: string[];
  readonly digest?: string[];
  readonly releases?: string;
}

const SEARCH_OPTIONS = ['search', 'topic', 'language', 'maxAge', 'minStars'];

/** The options of `radar create` and `radar edit`. */
export function addRadarOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--owner <login>', "fill it from a user's or an organization's repositories").conflicts([
        'starredBy',
        ...SEARCH_OPTIONS,
      ]),
    )
    .addOption(
      new Option('--starred-by [login]', "fill it from a GitHub user's stars, by default mine").conflicts(
        SEARCH_OPTIONS,
      ),
    )
    .option('--search <query>', 'fill it from a GitHub search; the next four options add to the query')
    .option('--topic <topics>', 'such as llm', collectCommaSeparated)
    .option('--language <name>', 'such as rust')
    .option('--max-age <age>', 'such as 90d, 6m or 1y')
    .option('--min-stars <count>', 'at least this many', parsePositiveInteger)
    .option('--limit <count>', 'let the source choose at most this many', parsePositiveInteger)
    .option('--channels <names>', 'notify these channels; "" is none', collectCommaSeparated)
    .option('--digest <names>', 'join the weekly digests of these channels; "" is none', collectCommaSeparated)
    .addOption(
      new Option('--releases <level>', 'which releases to hear of; minor includes major').choices(RADAR_RELEASE_LEVELS),
    )
    .option('--json', 'print JSON');
}

/** `current` is the source that `--limit` alone applies to. */
export function toRadarFields(options: RadarOptions, current?: RadarSource | null): object {
  const { limit, channels, digest, releases } = options;
  const source = toSource(options) ?? (limit === undefined ? undefined : current);
  if (limit !== undefined && !source)
    throw new CliError(ExitCode.usage, '--limit needs a source: --owner, --starred-by or --search.');
  const withoutBlanks = (names?: string[]): string[] | undefined => names?.filter((name) => name.trim());
  return {
    source: options.source === false ? null : source && { ...source, limit: limit ?? current?.limit },
    channels: withoutBlanks(channels),
    digestChannels: withoutBlanks(digest),
    releaseLevel: releases,
  };
}

function toSource({
  owner,
  starredBy,
  search,
  topic = [],
  language,
  maxAge,
  minStars,
}: RadarOptions): RadarSource | undefined {
  if (owner !== undefined) return { owner };
  if (starredBy !== undefined) return { starredBy: starredBy === true ? OWN_LOGIN : starredBy };
  const terms = [
    search,
    ...topic.map((name) => `topic:${name.trim().replace(/\s+/g, '-')}`),
    language && `language:${/\s/.test(language) ? `"${language}"` : language}`,
    maxAge && `age:<${maxAge}`,
    minStars && `stars:>=${minStars}`,
  ].filter((term) => term !== undefined);
  return terms.length > 0 ? { search: terms.join(' ') } : undefined;
}
