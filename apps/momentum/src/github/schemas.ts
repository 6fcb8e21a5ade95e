/** The data that is read from GitHub, in the same shape for REST and GraphQL. */
import { GithubUnavailableError } from '@crowsnest/github';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { z } from 'zod';
import type { IssueMetric, Release } from '../database/entities';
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
  stargazers_count: countSchema,
  open_issues_count: countSchema.optional(),
  created_at: timestampSchema.nullish(),
});
export type GithubRepo = z.infer<typeof repoSchema>;

export interface FetchedRepo {
  readonly repo: GithubRepo;
  readonly etag?: string;
}

export type IssueStatistics = Pick<IssueMetric, 'open_count' | 'closed_count' | 'velocity' | 'avg_close_time'>;
export type NewRelease = Omit<Release, 'id' | 'repository_id' | 'created_at'>;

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

export interface ClosedIssue {
  readonly createdAt: string;
  readonly closedAt?: string | null;
}

const VELOCITY_DAYS = 7;

export function getVelocityStart(now: Date): string {
  return new Date(now.getTime() - VELOCITY_DAYS * DAY_MS).toISOString();
}

/** GitHub selects `recent` by the time of update, so it also holds issues that were closed long ago. */
export function computeIssueStatistics(
  open_count: number,
  closed_count: number,
  recent: readonly ClosedIssue[],
  now: Date,
): IssueStatistics {
  const since = Date.parse(getVelocityStart(now));
  const hours = recent.flatMap(({ createdAt, closedAt }) =>
    closedAt && Date.parse(closedAt) >= since ? [(Date.parse(closedAt) - Date.parse(createdAt)) / HOUR_MS] : [],
  );
  const avg_close_time = hours.length > 0 ? hours.reduce((sum, duration) => sum + duration) / hours.length : null;
  return { open_count, closed_count, velocity: hours.length / VELOCITY_DAYS, avg_close_time };
}

/** Extracts the version from a tag such as `v1.2.3` or `core@1.2.3-rc.1`. Any other tag is returned as it is. */
export function extractVersion(tag: string): string {
  return /(?<![\d.])\d+\.\d+(?:\.\d+)*(?:[-+][\w.+-]+)?$/.exec(tag)?.[0] ?? tag;
}

export function parseResponse<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw new GithubUnavailableError(`GitHub's response is invalid at "${error.issues[0]?.path.join('.')}"`);
}
