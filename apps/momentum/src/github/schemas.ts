/** The data that is read from GitHub, in the same shape for REST and GraphQL. */
import { GithubUnavailableError } from '@crowsnest/github';
import * as z from 'zod';
import type { Release } from '../database/entities';
import type { IssueStatistics } from '../domain/issue-statistics';
import type { StarReading } from '../domain/signals';

export const countSchema = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
export const timestampSchema = z.iso.datetime({ offset: true });

/** A repository in the shape of GitHub's REST API. The cache stores this too. */
export const repoSchema = z.looseObject({
  id: z.int().min(1),
  node_id: z.string(),
  full_name: z.string().regex(/^[^/]+\/[\w.-]+$/),
  description: z.string().nullish(),
  language: z.string().nullish(),
  private: z.boolean(),
  archived: z.boolean().optional(),
  stargazers_count: countSchema,
  open_issues_count: countSchema.optional(),
  created_at: timestampSchema.nullish(),
});
export type GithubRepo = z.infer<typeof repoSchema>;

export interface FetchedRepo {
  readonly repo: GithubRepo;
  readonly etag?: string;
}

export type NewRelease = Omit<Release, 'id' | 'repository_id' | 'created_at' | 'level' | 'stable_since'>;

/**
 * The result of syncing one repository. An absent part could not be fetched or has not changed; it never means zero.
 */
export interface SyncResult {
  fetched?: FetchedRepo;
  issues?: IssueStatistics;
  releases?: { readonly fingerprint: string; readonly list: readonly NewRelease[] };
  /** Empty if there are no days to backfill, or the server cannot provide them. */
  history?: readonly StarReading[];
  failure?: unknown;
}

export function parseResponse<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw new GithubUnavailableError(`GitHub's response is invalid at "${error.issues[0]?.path.join('.')}"`);
}
