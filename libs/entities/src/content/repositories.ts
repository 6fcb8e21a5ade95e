import { PERMISSIONS } from '@crowsnest/contracts';
import { boolean, item, list, map, number, record, string } from 'dynamodb-toolbox/schema';
import * as z from 'zod';
import type { ItemKey } from '../tables';
import { accountPartition, subjectAttributes } from './accounts';
import {
  defineEntity,
  keyInRange,
  placeUnderOwnKey,
  singleItemKey,
  type ItemOf,
  type KeyRange,
  type Placement,
} from './entity-definition';

/**
 * Returns the scope, which identifies a repository in every key. It is fixed at creation and survives renames. `holder`
 * counts the repositories that have been created under this name.
 */
export function toScope(owner: string, name: string, holder = 1): string {
  return `${owner}#${name}${holder > 1 ? `~${holder}` : ''}`.toLowerCase();
}

export interface Scoped {
  scope: string;
}

export function repoPartition(scope: string): string {
  return `REPO#${scope}`;
}

export const repoRanges = {
  byName: (owner: string): KeyRange => ({ index: 'GSI3', partition: accountPartition(owner), prefix: 'REPO#' }),
  byCreation: (owner: string): KeyRange => ({ index: 'GSI4', partition: accountPartition(owner), prefix: 'CREATED#' }),
  collaborators: (scope: string): KeyRange => ({ partition: repoPartition(scope), prefix: 'COLLABORATOR#' }),
  collaborationsByUser: (user: string): KeyRange => ({
    index: 'GSI1',
    partition: `COLLABORATIONS#${user.toLowerCase()}`,
    prefix: 'REPO#',
  }),
  forks: (scope: string): KeyRange => ({ partition: repoPartition(scope), prefix: 'FORK#' }),
  forksByOwner: (scope: string): KeyRange => ({ index: 'GSI2', ...repoRanges.forks(scope) }),
  forksByCreation: (scope: string): KeyRange => ({ index: 'GSI1', partition: `FORKS#${scope}`, prefix: 'CREATED#' }),
  starsByUser: (user: string): KeyRange => ({ partition: accountPartition(user), prefix: 'STAR#' }),
  starsByCreation: (user: string): KeyRange => ({
    index: 'GSI3',
    partition: `STARS#${user.toLowerCase()}`,
    prefix: 'CREATED#',
  }),
  stargazers: (scope: string): KeyRange => ({ index: 'GSI1', partition: `STARGAZERS#${scope}`, prefix: 'CREATED#' }),
  purges: { partition: 'PURGES', prefix: 'REPO#' } satisfies KeyRange,
};

export const repoPositions = {
  byName: (repo: { owner: string; repo_name: string }): string => `${repo.owner}/${repo.repo_name}`.toLowerCase(),
  byCreation: (repo: { created_at: string; id: number }): string => `${repo.created_at}#${repo.id}`,
};

/** The owner and name are those that the repository had when the item was written. */
export const repoAttributes = { scope: string().key(), repo_owner: string(), repo_name: string() };

const repoKey = ({ scope }: Scoped): ItemKey => singleItemKey(repoPartition(scope));

export const Repository = defineEntity(
  'Repository',
  item({
    scope: string().key(),
    owner: string(),
    repo_name: string(),
    description: string().optional(),
    is_private: boolean(),
    language: string().optional(),
    homepage: string().optional(),
    topics: list(string()).optional(),
    default_branch: string(),
    has_issues: boolean(),
    is_archived: boolean(),
    /** The scope of the repository that this is a fork of. */
    parent: string().optional(),
    /** Present while it is a read-only copy of a repository on GitHub. */
    mirror: map({
      /** The id of the mirror that the admin added, which may cover many repositories. */
      id: string(),
      upstream_id: number(),
      upstream_name: string(),
      upstream_url: string(),
      comments: number(),
      /** The copy has every change from before this time. It is absent until the import is complete. */
      synced_at: string().optional(),
    }).optional(),
    /** True for a mirror, and after a detach until it is transferred. The installation's admins then act as owners. */
    has_placeholder_owner: boolean().optional(),
    /** It is or was a mirror, so its authors and assignees may be placeholders. */
    is_imported: boolean().optional(),
    stars: number(),
    forks: number(),
    open_issues: number(),
    closed_issues: number(),
    open_pulls: number(),
    closed_pulls: number(),
    /** Absent until a thread is written, and so also in format 1. */
    summaries: map({
      /** Present while threads from format 1 lack their summaries. It is the first block that is still to be built. */
      backfill_from: number().optional(),
      /** For each block that was written after `recent_since`, the repository's version at its last write. */
      recent_blocks: record(string(), number()),
      recent_since: number(),
    }).optional(),
    /** The last id that was given to anything in it. */
    last_id: number(),
    /**
     * When anything in the repository last changed. Later changes are never dated before this, even if a replica's
     * clock is behind.
     */
    changed_at: string(),
    deleted_at: string().optional(),
    ...subjectAttributes,
  }),
  repoKey,
  (repo): Placement[] =>
    repo.deleted_at
      ? []
      : [
          placeUnderOwnKey('GSI1', repoKey(repo)),
          placeUnderOwnKey('GSI2', repoKey(repo)),
          [repoRanges.byName(repo.owner), repoPositions.byName(repo)],
          [repoRanges.byCreation(repo.owner), repoPositions.byCreation(repo)],
        ],
);
export type Repository = ItemOf<typeof Repository>;

/** Maps a name to the repository that took it last. It is never deleted, so that no scope is used twice. */
export const RepoName = defineEntity(
  'RepoName',
  item({
    owner: string().key(),
    repo_name: string().key(),
    scope: string(),
    scopes_given: number(),
    version: number(),
  }),
  (key: { owner: string; repo_name: string }) => singleItemKey(`NAME#${toScope(key.owner, key.repo_name)}`),
);
export type RepoName = ItemOf<typeof RepoName>;

/** Finds a repository by the first id of any of its blocks of ids. Its own id starts its first block. */
export const RepoId = defineEntity('RepoId', item({ id: number().key(), scope: string() }), ({ id }: { id: number }) =>
  singleItemKey(`REPOID#${id}`),
);

/** A deleted repository whose items are still being removed. */
export const Purge = defineEntity('Purge', item({ scope: string().key() }), ({ scope }: Scoped) =>
  keyInRange(repoRanges.purges, scope),
);

export const Collaborator = defineEntity(
  'Collaborator',
  item({
    scope: string().key(),
    username: string().key(),
    permission: string().enum(...PERMISSIONS),
    /** Set if the user was a member of the owning organization. The grant ends with that membership. */
    membership_id: string().optional(),
  }),
  ({ scope, username }: Scoped & { username: string }) =>
    keyInRange(repoRanges.collaborators(scope), username.toLowerCase()),
  ({ scope, username }) => [[repoRanges.collaborationsByUser(username), scope]],
);
export type Collaborator = ItemOf<typeof Collaborator>;

export const Fork = defineEntity(
  'Fork',
  item({
    scope: string().key(),
    original_owner: string(),
    original_repo: string(),
    fork_owner: string().key(),
    fork_repo: string(),
    fork_scope: string(),
    fork_id: number(),
    created_at: string(),
  }),
  ({ scope, fork_owner }: Scoped & { fork_owner: string }) =>
    keyInRange(repoRanges.forks(scope), fork_owner.toLowerCase()),
  ({ scope, fork_owner, fork_id, created_at }) => [
    [repoRanges.forksByOwner(scope), fork_owner.toLowerCase()],
    [repoRanges.forksByCreation(scope), `${created_at}#${fork_id}`],
  ],
);
export type Fork = ItemOf<typeof Fork>;

export const Star = defineEntity(
  'Star',
  item({ username: string().key(), repo_id: number(), created_at: string(), ...repoAttributes }),
  ({ username, scope }: Scoped & { username: string }) => keyInRange(repoRanges.starsByUser(username), scope),
  ({ username, scope, repo_id, created_at }) => [
    [repoRanges.stargazers(scope), `${created_at}#${username.toLowerCase()}`],
    [repoRanges.starsByCreation(username), `${created_at}#${repo_id}`],
  ],
);
export type Star = ItemOf<typeof Star>;

export const storedLabelsSchema = z.array(
  z.object({
    id: z.number(),
    name: z.string(),
    color: z.string(),
    description: z.string().optional(),
    /** GitHub's id of an imported label, which tells a rename from a new label. */
    upstreamId: z.number().optional(),
  }),
);
export type Label = z.infer<typeof storedLabelsSchema>[number];

/** All of a repository's labels, as a JSON array, so that a page of issues needs one read for them. */
export const Labels = defineEntity(
  'Labels',
  item({ scope: string().key(), labels: string() }),
  ({ scope }: Scoped) => ({
    PK: repoPartition(scope),
    SK: 'LABELS',
  }),
);
