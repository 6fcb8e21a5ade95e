import { boolean, item, number, string } from 'dynamodb-toolbox/schema';
import * as z from 'zod';
import { defineEntity, keyInRange, singleItemKey, type KeyRange } from './entity-definition';
import type { Scoped } from './repositories';

export const mirrorRanges = {
  mirrors: { partition: 'MIRRORS', prefix: 'TARGET#' } satisfies KeyRange,
  syncStates: (mirrorId: string): KeyRange => ({ partition: `MIRROR#${mirrorId}`, prefix: 'REPO#' }),
  /** The items that only a mirrored repository has: its ListPages, Tombstones and PullCommits. */
  importItems: (scope: string): KeyRange => ({ partition: `IMPORT#${scope}`, prefix: '' }),
};

/** GitHub's lists, in the order in which they are imported. */
export const UPSTREAM_LISTS = ['labels', 'milestones', 'issues', 'pulls', 'comments', 'lineComments'] as const;
export type UpstreamList = (typeof UPSTREAM_LISTS)[number];

export const storedMirrorSchema = z.object({
  id: z.string(),
  target: z.string(),
  owner: z.string(),
  createdAt: z.string(),
  createdBy: z.string(),
  /** Set once every repository of the target has been listed. */
  isListed: z.boolean().default(false),
  /** Why the repositories cannot be listed. */
  error: z.string().optional(),
  /** True if that error is only a wait for the rate limit. */
  isPaused: z.boolean().optional(),
  skipped: z.array(z.object({ repo: z.string(), reason: z.string() })).default([]),
  /** GitHub's ids of the repositories that were detached, and must not be copied again. */
  detachedIds: z.array(z.number()).default([]),
  /** The number of times that an admin has asked for a sync. */
  syncRequests: z.number().default(0),
  syncRequestedAt: z.string().optional(),
  /** GitHub's ids of the repositories for which a webhook has asked for a poll. */
  pollRequests: z.array(z.number()).default([]),
  /** Set while its repositories are being detached or deleted, so that another process can finish that. */
  ending: z.enum(['detach', 'delete']).optional(),
});
export type StoredMirror = z.infer<typeof storedMirrorSchema>;

/** What an admin has asked to be mirrored. `json` holds a `StoredMirror`. */
export const MirrorItem = defineEntity(
  'Mirror',
  item({ target: string().key(), json: string() }),
  ({ target }: { target: string }) => keyInRange(mirrorRanges.mirrors, target.toLowerCase()),
);

const listStateSchema = z.object({
  /** Polls ask for what was updated at or after this time. It changes seldom, because that voids the ETag. */
  since: z.string().optional(),
  etag: z.string().optional(),
  /** False if GitHub has only ever answered 404 or 410 for the list. Such a list is tried only in a full pass. */
  isServed: z.boolean().optional(),
});
export type UpstreamListState = z.infer<typeof listStateSchema>;

export const syncStateSchema = z.object({
  repoEtag: z.string().optional(),
  lists: z.partialRecord(z.enum(UPSTREAM_LISTS), listStateSchema).default({}),
  /** The full pass that is under way. The first one is the import. */
  pass: z
    .object({
      list: z.enum(UPSTREAM_LISTS),
      /** The number of the list's pages that have been read. */
      page: z.number(),
      /** The next page. It is absent before the first page, and after the last. */
      url: z.string().optional(),
      paidCalls: z.number(),
      /** True if polling alone does not bring the copy up to date, until this pass ends. */
      isCatchingUp: z.boolean(),
    })
    .optional(),
  /** In epoch milliseconds. */
  nextPollAt: z.number().default(0),
  nextWidePollAt: z.number().default(0),
  nextPassAt: z.number().default(0),
  /** The mirror's `syncRequests` when the latest full pass was started. */
  syncRequests: z.number().default(0),
  /** Why items could not be stored, by their address on GitHub. It holds only the first few. */
  leftOut: z.record(z.string(), z.string()).default({}),
  failures: z.number().default(0),
  error: z.string().optional(),
});
export type MirrorSyncState = z.infer<typeof syncStateSchema>;

/** How far the copy of one repository has got. `json` holds a `MirrorSyncState`. */
export const SyncStateItem = defineEntity(
  'SyncState',
  item({ mirror_id: string().key(), upstream_id: number().key(), scope: string(), json: string() }),
  ({ mirror_id, upstream_id }: { mirror_id: string; upstream_id: number }) =>
    keyInRange(mirrorRanges.syncStates(mirror_id), String(upstream_id)),
);

/** One page of one of GitHub's lists, as it was last read. With it, a full pass pays only for the pages that changed. */
export const ListPageItem = defineEntity(
  'ListPage',
  item({
    scope: string().key(),
    list: string().key(),
    page: number().key(),
    url: string(),
    etag: string().optional(),
    next: string().optional(),
    /** The numbers or ids of its items, with commas. */
    keys: string(),
    last_created_at: string().optional(),
  }),
  ({ scope, list, page }: Scoped & { list: string; page: number }) =>
    keyInRange(mirrorRanges.importItems(scope), `PAGE#${list}#${page}`),
);

/** Marks an item as deleted on GitHub, so that a late webhook or answer does not bring it back. */
export const Tombstone = defineEntity(
  'Tombstone',
  item({
    scope: string().key(),
    list: string().key(),
    key: number().key(),
    /** A pass found it missing, which can also mean that it is hidden for a while. No webhook said it was deleted. */
    is_inferred: boolean().optional(),
  }),
  ({ scope, list, key }: Scoped & { list: string; key: number }) =>
    keyInRange(mirrorRanges.importItems(scope), `DELETED#${list}#${key}`),
);

/** Finds a mirrored pull request by a commit that is, or once was, its head or its merge commit. */
export const PullCommit = defineEntity(
  'PullCommit',
  item({ scope: string().key(), sha: string().key(), pr_number: number(), is_merged: boolean() }),
  ({ scope, sha }: Scoped & { sha: string }) => keyInRange(mirrorRanges.importItems(scope), `COMMIT#${sha}`),
);

/** Maps a repository's full name on GitHub to its copy, which may have another owner. It can be out of date. */
export const UpstreamName = defineEntity(
  'UpstreamName',
  item({ upstream_name: string().key(), scope: string() }),
  ({ upstream_name }: { upstream_name: string }) => singleItemKey(`UPSTREAM#${upstream_name.toLowerCase()}`),
);

/** Maps GitHub's id of a repository to its copy, for as long as that is a mirror. */
export const UpstreamId = defineEntity(
  'UpstreamId',
  item({ upstream_id: number().key(), scope: string(), target: string() }),
  ({ upstream_id }: { upstream_id: number }) => singleItemKey(`UPSTREAMID#${upstream_id}`),
);
