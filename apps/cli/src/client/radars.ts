import { isSameName, repoReferenceSchema, ROUTES, type Radar, type TrackedRepository } from '@crowsnest/contracts';
import { uniq } from 'es-toolkit';
import { CliError, ExitCode } from '../output/cli-error';
import { ApiClient } from './api-client';

/** Finds one of the caller's radars by its id, or by its name in any letter case. */
export async function selectRadar(client: ApiClient, input: string): Promise<Radar> {
  const radars = await client.list(ROUTES.listRadars);
  const matches = radars.filter(({ id, name }) => isSameName(id, input.trim()) || isSameName(name, input.trim()));
  const [radar] = matches;
  if (radar && matches.length === 1) return radar;
  throw new CliError(
    ExitCode.failed,
    radar
      ? `You have ${matches.length} radars named ${input}. Give the id of one: ${matches.map(({ id }) => id).join(', ')}`
      : `You have no radar named ${input}. To see yours, run: crowsnest radar list`,
  );
}

/** Finds repositories by their names, URLs or ids. It throws for the first that is not in `list`. */
export function selectRepos<Repo extends Pick<TrackedRepository, 'githubRepoId' | 'fullName'>>(
  list: readonly Repo[],
  inputs: readonly string[],
  listName: string,
): Repo[] {
  const selected = inputs.map((input) => {
    const reference = repoReferenceSchema.safeParse(input).data;
    const repo =
      reference &&
      list.find(({ githubRepoId, fullName }) =>
        'id' in reference ? githubRepoId === reference.id : isSameName(fullName, reference.name),
      );
    if (!repo) throw new CliError(ExitCode.failed, `${input} is not ${listName}.`);
    return repo;
  });
  return uniq(selected);
}
