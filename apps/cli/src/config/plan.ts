import {
  ApiError,
  CONFIG_SECTIONS,
  isSameName,
  ROUTES,
  validationError,
  type Config,
  type ConfigSection,
  type FieldError,
} from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { ConfigFile } from './config-file';
import { findPeople } from './people';
import type { Change, Step } from './section';
import { getSection, listItems } from './sections/index';
import { findUnknownTeams } from './unknown-teams';

export interface PlannedChange {
  readonly change: Change;
  readonly run: Step['run'];
}

export interface Plan {
  readonly steps: readonly PlannedChange[];
  readonly notes: readonly string[];
}

/** Compares the file with the server, and checks every entry. It changes nothing. */
export async function planChanges(client: ApiClient, file: ConfigFile, prunes: boolean): Promise<Plan> {
  const { teams, newLogins, notes } = await findPeople(client, file.config.teams);
  const config = { ...file.config, teams };
  const steps = newLogins.map((login): PlannedChange => ({
    change: { action: 'create', section: 'users', name: login },
    run: () => client.call(ROUTES.createUser, { body: { login } }).then(() => undefined),
  }));
  const removals: PlannedChange[] = [];
  const errors: FieldError[] = [];

  for (const name of CONFIG_SECTIONS) {
    const section = getSection(name);
    const entries = config[name];
    if (!entries) continue;
    const unmatched = groupBy(await listItems(client, name, entries.length > 0), (item) => section.getKey(item));
    const seen = new Set<string>();
    for (const [index, entry] of entries.entries()) {
      const key = section.getKey(entry);
      try {
        if (seen.has(key) && !section.allowsRepeats) throw validationError([{ message: 'repeats an earlier entry' }]);
        seen.add(key);
        const step = await section.plan(client, entry, unmatched.get(key)?.shift());
        if (step) steps.push(toPlannedChange(name, section.getName(entry), step));
      } catch (error) {
        errors.push(
          ...getFieldErrors(error).map(({ field, message }) => ({
            field: [name, index, field ?? []].flat().join('.'),
            message,
          })),
        );
      }
    }
    const leftOver = prunes ? [...unmatched.values()].flat() : [];
    // In reverse order of the sections, so that nothing is removed while something else still needs it.
    removals.unshift(
      ...leftOver.map((item) =>
        toPlannedChange(name, section.getName(item), {
          action: 'delete',
          run: () => section.remove(client, item).then(() => undefined),
        }),
      ),
    );
  }
  file.rejectIfAny(errors);

  const absent = CONFIG_SECTIONS.filter((name) => !config[name]);
  const leftAlone =
    prunes && absent.length > 0 ? [`Not pruned, because the file has no such section: ${absent.join(', ')}.`] : [];
  const pruned = await withoutTeamsInUse(client, removals, config);
  const removedTeams = pruned.flatMap(({ change }) => (change.section === 'teams' ? change.name : []));
  const warnings = (await findUnknownTeams(client, config, removedTeams)).map(
    (warning) => `Warning: ${file.describe(warning)}`,
  );
  return { steps: [...steps, ...pruned], notes: [...notes, ...warnings, ...leftAlone] };
}

function toPlannedChange(section: ConfigSection, name: string, { run, action, ...details }: Step): PlannedChange {
  return { change: { action, section, name, ...details }, run };
}

/** A team that will still have repositories exists, whether or not the file lists it. */
async function withoutTeamsInUse(
  client: ApiClient,
  removals: readonly PlannedChange[],
  { policy }: Config,
): Promise<PlannedChange[]> {
  if (!removals.some(({ change }) => change.section === 'teams')) return [...removals];
  const rules = await client.list(ROUTES.listPolicyRules);
  const teams = await client.list(ROUTES.listTeams);
  const inUse = [
    ...(policy ?? rules).flatMap(({ team }) => team ?? []),
    ...teams.filter(({ derivedCount }) => derivedCount).map(({ name }) => name),
  ];
  return removals.filter(
    ({ change }) => change.section !== 'teams' || !inUse.some((team) => isSameName(team, change.name)),
  );
}

function getFieldErrors(error: unknown): readonly FieldError[] {
  if (error instanceof ApiError && error.fieldErrors) return error.fieldErrors;
  if (!(error instanceof CliError) || error.exitCode === ExitCode.unavailable || error.exitCode === ExitCode.denied)
    throw error;
  return error.fieldErrors ?? [{ message: `is refused: ${error.message}` }];
}
