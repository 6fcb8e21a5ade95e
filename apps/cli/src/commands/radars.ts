import {
  describeRadarSource,
  describeStall,
  ROUTES,
  type HiddenRepo,
  type Radar,
  type RadarRepository,
  type Signal,
} from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient, withId } from '../client/api-client';
import { selectRadar, selectRepos } from '../client/radars';
import { formatSparkline, formatWeeklyChange } from '../output/format-momentum';
import {
  excerpt,
  formatAge,
  formatCount,
  formatNumber,
  printList,
  printResult,
  sanitize,
  type Columns,
  type JsonOption,
} from '../output/print';
import { addRadarOptions, toRadarFields, type RadarOptions } from './radar-options';

const RADAR = ['<radar>', 'its name or id'] as const;
const REPOS = ['<repos...>', 'owner/name, a URL or an id'] as const;

const SIGNAL_LABELS: Readonly<Record<Signal, string>> = {
  spike: 'spike',
  breakout: 'breakout',
  coldStart: 'fast start',
  decline: 'decline',
};

const RADAR_COLUMNS: Columns<Radar> = {
  NAME: ({ name }) => name,
  REPOSITORIES: ({ repoCount }) => repoCount,
  SOURCE: ({ source }) => source && excerpt(describeRadarSource(source), 60),
  STATUS: ({ sourceStatus }) => sourceStatus && (sourceStatus.state === 'cutOff' ? 'cut off' : sourceStatus.state),
  ID: ({ id }) => id,
};

const ENTRY_COLUMNS: Columns<RadarRepository> = {
  REPOSITORY: ({ fullName }) => fullName,
  STARS: ({ currentStars }) => formatNumber(currentStars),
  '7 DAYS': formatWeeklyChange,
  '30 DAYS': ({ recentStars }) => formatSparkline(recentStars),
  SIGNALS: describeSignals,
  RELEASE: ({ latestRelease }) => latestRelease && excerpt(latestRelease.tagName, 24),
};

export function addRadarCommands(program: Command): void {
  const radar = program.command('radar').description('follow the stars and releases of repositories');
  radar
    .command('list', { isDefault: true })
    .alias('ls')
    .description('list my radars')
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption) =>
      printList(
        options,
        await new ApiClient().list(ROUTES.listRadars),
        RADAR_COLUMNS,
        'You have no radar. Try: crowsnest radar create NAME --owner LOGIN',
      ),
    );
  addRadarOptions(radar.command('create'))
    .description('create a radar, which fills itself if it has a source')
    .argument('<name>')
    .action(async (name: string, options: RadarOptions) => {
      const created = await new ApiClient().call(ROUTES.createRadar, { body: { name, ...toRadarFields(options) } });
      printResult(options, created, [`Created the radar ${created.name}.`, ...describeSource(created)]);
    });
  radar
    .command('show')
    .description("list a radar's repositories, with their trends")
    .argument(...RADAR)
    .option('--json', 'print the radar as JSON, with its `repos`')
    .action(show);
  addRadarOptions(radar.command('edit'))
    .description("change a radar's name, source or channels")
    .argument(...RADAR)
    .option('--name <name>', 'rename it')
    .option('--no-source', 'stop filling it, and keep its repositories')
    .action(async (input: string, options: RadarOptions & { name?: string }) => {
      const client = new ApiClient();
      const { id, source } = await selectRadar(client, input);
      const saved = await client.call(ROUTES.updateRadar, {
        id,
        body: { name: options.name, ...toRadarFields(options, source) },
      });
      printResult(options, saved, [`Saved the radar ${saved.name}.`, ...describeSource(saved)]);
    });
  radar
    .command('refresh')
    .description("list and rank the candidates of a radar's source now")
    .argument(...RADAR)
    .option('--json', 'print JSON')
    .action(async (input: string, options: JsonOption) => {
      const client = new ApiClient();
      const refreshed = await client.call(ROUTES.refreshRadar, { id: (await selectRadar(client, input)).id });
      printResult(options, refreshed, describeSource(refreshed));
    });
  radar
    .command('add')
    .alias('pin')
    .description('put repositories on a radar, or pin those that its source chose')
    .argument(...RADAR)
    .argument(...REPOS)
    .option('--json', 'print the entry as JSON, or an array for several')
    .action(add);
  addRepoCommand(
    radar.command('unpin').description("let a radar's source replace repositories"),
    'Unpinned',
    (client, id) => client.call(ROUTES.updateRadarRepo, { id, body: { isPinned: false } }),
  );
  addRepoCommand(
    radar
      .command('remove')
      .aliases(['rm', 'hide'])
      .description('take repositories off a radar, and hide them from its source'),
    'Removed',
    (client, id) => client.call(ROUTES.removeRadarRepo, { id }),
  );
  addRepoCommand(
    radar.command('unhide').description("let a radar's source choose repositories again"),
    'No longer hiding',
    (client, id) => client.call(ROUTES.unhideRepo, { id }),
    true,
  );
  radar
    .command('feed')
    .description("print a new URL of a radar's Atom feed, and revoke the previous one")
    .argument(...RADAR)
    .option('--revoke', 'only revoke it')
    .option('--json', 'print JSON')
    .action(feed);
  radar
    .command('delete')
    .description('delete a radar')
    .argument(...RADAR)
    .option('--json', 'print the deleted radar as JSON')
    .action(async (input: string, options: JsonOption) => {
      const client = new ApiClient();
      const found = await selectRadar(client, input);
      await client.call(ROUTES.deleteRadar, { id: found.id });
      printResult(options, found, [`Deleted the radar ${found.name}.`]);
    });
}

/** Adds a command that sends one request for each repository. Its `id` holds those of the radar and the repository. */
function addRepoCommand(
  command: Command,
  pastTense: string,
  send: (client: ApiClient, id: readonly string[]) => Promise<unknown>,
  isAboutHidden = false,
): void {
  command
    .argument(...RADAR)
    .argument(...REPOS)
    .option('--json', 'print a JSON array')
    .action(async (input: string, inputs: string[], options: JsonOption) => {
      const client = new ApiClient();
      const { id, name } = await selectRadar(client, input);
      const list = isAboutHidden
        ? await client.list(withId(ROUTES.listHiddenRepos, id))
        : await client.list(withId(ROUTES.listRadarRepos, id));
      const repos = selectRepos<HiddenRepo | RadarRepository>(
        list,
        inputs,
        `${isAboutHidden ? 'hidden on' : 'on'} the radar ${name}`,
      );
      for (const { githubRepoId, fullName } of repos) {
        await send(client, [id, String(githubRepoId)]);
        if (!options.json) console.log(sanitize(`${pastTense} ${fullName}.`));
      }
      if (options.json) printResult(options, repos, []);
    });
}

async function show(input: string, options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const radar = await selectRadar(client, input);
  const repos = await client.list(withId(ROUTES.listRadarRepos, radar.id));
  const hidden = radar.source ? await client.list(withId(ROUTES.listHiddenRepos, radar.id)) : [];
  if (options.json) return printResult(options, { ...radar, repos, hidden }, []);

  const why: Columns<RadarRepository> = { WHY: ({ isPinned, reason }) => (isPinned ? 'Pinned' : reason) };
  printList(options, repos, { ...ENTRY_COLUMNS, ...(radar.source && why) }, 'Nothing is on this radar yet.');
  const notes = [
    ...repos.flatMap(({ fullName, stall }) => (stall ? `${fullName}: ${describeStall(stall)}` : [])),
    ...repos.flatMap(({ fullName, syncError }) => (syncError ? `${fullName} is out of date: ${syncError}` : [])),
    ...describeSource(radar),
    ...(hidden.length > 0 ? [`Hidden: ${hidden.map(({ fullName }) => fullName).join(', ')}`] : []),
  ];
  if (notes.length > 0) printResult(options, undefined, ['', ...notes]);
}

/** Each success is printed at once, so that it is known even if a later repository fails. */
async function add(input: string, repos: string[], options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const { id } = await selectRadar(client, input);
  const added: RadarRepository[] = [];
  for (const repo of repos) {
    const entry = await client.call(ROUTES.addRadarRepo, { id, body: { repo } });
    added.push(entry);
    if (!options.json)
      console.log(sanitize(`Added ${entry.fullName}, with ${formatCount(entry.currentStars, 'star')}.`));
  }
  if (options.json) printResult(options, repos.length === 1 ? added[0] : added, []);
}

async function feed(input: string, options: JsonOption & { revoke?: boolean }): Promise<void> {
  const client = new ApiClient();
  const { id } = await selectRadar(client, input);
  const { url } = options.revoke
    ? await client.call(ROUTES.revokeRadarFeed, { id }).then(() => ({ url: null }))
    : await client.call(ROUTES.createRadarFeed, { id });
  printResult(options, { url }, [url ?? 'Revoked.']);
}

function describeSignals({ signals, precedingRelease, isArchived, stall }: RadarRepository): string | null {
  const fired = signals.map((signal) => SIGNAL_LABELS[signal]).join(', ');
  const labels = [
    fired && precedingRelease ? `${fired} after ${excerpt(precedingRelease.tagName, 24)}` : fired,
    isArchived && 'archived',
    stall && 'stalled',
  ];
  return labels.filter(Boolean).join(', ') || null;
}

function describeSource({ source, sourceStatus, repoCount, pinnedCount }: Radar): string[] {
  if (!source || !sourceStatus) return [];
  const { listedAt, candidateCount, unreadCount, message } = sourceStatus;
  const progress = listedAt
    ? `${formatNumber(repoCount - pinnedCount)} chosen of ${formatNumber(candidateCount)}, listed ${formatAge(listedAt)}`
    : 'not listed yet';
  return [
    `It fills itself from ${describeRadarSource(source)}: ${progress}.`,
    ...(unreadCount > 0 ? [`The past of ${formatCount(unreadCount, 'candidate')} is still to be read.`] : []),
    ...(message ? [message] : []),
  ];
}
