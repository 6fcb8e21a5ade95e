/** What is learnt from GitHub, whichever of its APIs told. */
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { GithubUnavailableError } from '@crowsnest/github';
import { z } from 'zod';
import type { IssueMetric, Release } from '../database/entities';
import type { StarReading } from '../domain/signals';

export const countSchema = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
export const timestampSchema = z.iso.datetime({ offset: true });

/** REST's own form, which is also what the cache holds. */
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

/** One repository's sync. A part that is absent could not be had, or has not changed; it is never taken as zero. */
export interface SyncResult {
  fetched?: FetchedRepo;
  issues?: IssueStatistics;
  releases?: { readonly fingerprint: string; readonly list: readonly NewRelease[] };
  /** Empty where there is nothing to fill in, or no way to. */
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

/** `v1.2.3` and `core@1.2.3-rc.1` hold a version; any other tag stands for itself. */
export function extractVersion(tag: string): string {
  return /(?<![\d.])\d+\.\d+(?:\.\d+)*(?:[-+][\w.+-]+)?$/.exec(tag)?.[0] ?? tag;
}

export function parseResponse<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw new GithubUnavailableError(`GitHub's answer cannot be read at "${error.issues[0]?.path.join('.')}"`);
}
