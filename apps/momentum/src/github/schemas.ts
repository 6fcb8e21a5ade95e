/** The data that is read from GitHub, in the same shape for REST and GraphQL. */
import { GithubUnavailableError } from '@crowsnest/github';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { mean } from 'es-toolkit';
import { z } from 'zod';
import type { IssueMetric, Release } from '../database/entities';
import { toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import { keepLatestDays } from '../domain/stall';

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

export interface IssueStatistics extends Pick<
  IssueMetric,
  'open_count' | 'closed_count' | 'velocity' | 'avg_close_time'
> {
  /** The days in the last week on which issues were closed. */
  readonly closingDays: readonly number[];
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

export interface ClosedIssue {
  readonly createdAt: string;
  readonly closedAt?: string | null;
}

export const VELOCITY_DAYS = 7;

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
  const closed = recent.flatMap(({ createdAt, closedAt }) =>
    closedAt && Date.parse(closedAt) >= since ? { createdAt, closedAt } : [],
  );
  const hours = closed.map(({ createdAt, closedAt }) => (Date.parse(closedAt) - Date.parse(createdAt)) / HOUR_MS);
  return {
    open_count,
    closed_count,
    velocity: closed.length / VELOCITY_DAYS,
    avg_close_time: closed.length > 0 ? mean(hours) : null,
    closingDays: keepLatestDays(closed.map(({ closedAt }) => toDayNumber(new Date(closedAt)))),
  };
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
