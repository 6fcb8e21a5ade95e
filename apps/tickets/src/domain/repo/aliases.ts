/** An alias is a name, or a producer's id, by which a repository can be found. */
import { toFingerprint, type RepoUpdate } from '@crowsnest/contracts';
import type { Repo } from './repo';

export interface Alias {
  readonly alias: string;
  /** The id of the repository that the alias leads to. */
  readonly holder: string;
  /** The ids of other repositories that have had this name. */
  readonly namesakes?: string[];
  /** The version that the holder had when the alias was stored. */
  readonly holderVersion?: number;
  /** The version that was read, or 0 for a new alias. */
  readonly version: number;
}

const MAX_ALIASES = 50;

export function toNameAlias(name: string): string {
  return `name:${toFingerprint(name)}`;
}

export function toIdAlias({ repoId }: Pick<RepoUpdate, 'repoId'>): string | undefined {
  return repoId && `id:${repoId.host.replaceAll('/', ' ')}/${repoId.id}`;
}

export function getAliases(event: Pick<RepoUpdate, 'repo' | 'repoId'>): string[] {
  return [toNameAlias(event.repo), toIdAlias(event)].filter((alias) => alias !== undefined);
}

/** Tests the repository's current name, ignoring case. */
export function hasName({ identity }: Repo, name: string): boolean {
  return toFingerprint(identity.name) === toFingerprint(name);
}

/** Two ids from the same host mean two repositories, whatever their names. */
export function haveIdsFromSameHost(aliases: readonly string[], others: readonly string[]): boolean {
  const getHosts = (list: readonly string[]): string[] =>
    list.filter(isIdAlias).map((alias) => alias.slice(0, alias.indexOf('/')));
  return getHosts(aliases).some((host) => getHosts(others).includes(host));
}

/** Past the limit, the oldest former names are dropped first, and ids only after them. */
export function appendAliases({ identity }: Repo, added: readonly string[]): string[] {
  const all = [...new Set([...identity.aliases, ...added])];
  const formerNames = all.filter((alias) => !isIdAlias(alias) && alias !== toNameAlias(identity.name));
  const dropped = [...formerNames, ...all.filter(isIdAlias)].slice(0, Math.max(0, all.length - MAX_ALIASES));
  return all.filter((alias) => !dropped.includes(alias));
}

function isIdAlias(alias: string): boolean {
  return alias.startsWith('id:');
}
