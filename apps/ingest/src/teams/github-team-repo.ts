/** Reads the sources of teams that GitHub has. */
import { parseInput } from '@crowsnest/contracts';
import { GithubRequestError, type GithubReader } from '@crowsnest/github';
import * as z from 'zod';
import { getHostname } from '../domain/payload-fields';
import type { ListedRepo } from '../github/listed-repo';
import type { TeamLookup, TeamRepo } from './derive-team';
import { findCodeownersTeam, findPropertyTeam } from './team-sources';

type Reader = Pick<GithubReader, 'get'>;

/** GitHub uses the first of these that exists. */
const CODEOWNERS_PATHS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];

const fileSchema = z.object({ encoding: z.string(), content: z.string() });
const propertiesSchema = z.array(z.object({ property_name: z.string(), value: z.unknown() }));

export function toTeamRepo(github: Reader, repository: ListedRepo): TeamRepo {
  const {
    id,
    full_name: repo,
    html_url,
    topics,
    custom_properties,
    default_branch,
    pushed_at,
    updated_at,
  } = repository;
  const getLookup = (source: string): TeamLookup =>
    source === 'codeowners'
      ? { revision: `${default_branch} ${pushed_at}`, read: () => readCodeowners(github, repo) }
      : {
          revision: updated_at ?? '',
          expires: true,
          read: () => readProperty(github, repo, source.slice('property:'.length)),
        };
  return {
    repo,
    repoId: { host: getHostname(html_url) ?? 'github.com', id },
    topics: topics ?? [],
    properties: custom_properties ?? undefined,
    getLookup,
  };
}

async function readCodeowners(github: Reader, repo: string): Promise<string | null> {
  for (const path of CODEOWNERS_PATHS) {
    const body = await getIfFound(github, `/repos/${repo}/contents/${path}`);
    // A folder of that name comes as a list.
    if (body === undefined || Array.isArray(body)) continue;
    const { encoding, content } = parseInput(fileSchema, body);
    if (encoding !== 'base64') throw new GithubRequestError(413, `${path} is larger than 1 MB`);
    return findCodeownersTeam(Buffer.from(content, 'base64').toString());
  }
  return null;
}

/** The list of an App installation's repositories has no custom properties. A user's repository has none at all. */
async function readProperty(github: Reader, repo: string, name: string): Promise<string | null> {
  const values = parseInput(propertiesSchema, (await getIfFound(github, `/repos/${repo}/properties/values`)) ?? []);
  return findPropertyTeam(name, Object.fromEntries(values.map(({ property_name, value }) => [property_name, value])));
}

async function getIfFound(github: Reader, path: string): Promise<unknown> {
  try {
    return (await github.get(path)).body;
  } catch (error) {
    if (error instanceof GithubRequestError && error.status === 404) return undefined;
    throw error;
  }
}
