/**
 * Repositories that the content service hosts. Their metrics come from its events, not from GitHub's API. To avoid
 * deadlocks, lock rows of `hosted_repos` before rows of `repositories`.
 */
import { validationError, type ApiError, type ContentEvent, type ContentEventData } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { groupBy } from '@crowsnest/utils';
import { toJsonParameter, type Sql } from '../database/database';
import { computeIssueStatistics, getVelocityStart } from '../domain/issue-statistics';
import type { FetchedRepo, SyncResult } from '../github/schemas';
import { saveSyncResults } from '../storage/sync-results.store';

type HostedFacts = NonNullable<ContentEventData['repository']>;

interface HostedRow {
  id: number;
  events_seen: number;
  facts: HostedFacts | null;
}

/** Returns the number of new events, and whether any of their repositories is or has been on a radar. */
export async function applyContentEvents(
  sql: Sql,
  events: readonly ContentEvent[],
  now: Date,
  thresholds: SignalThresholds,
): Promise<{ applied: number; wasTracked: boolean }> {
  const ids = [...new Set(events.map(({ subject }) => Number(subject)))];
  const appliedSequences = new Map((await lockHostedRepos(sql, ids)).map(({ id, events_seen }) => [id, events_seen]));
  const newEvents = events
    .filter(({ subject, subjectsequence }) => subjectsequence > (appliedSequences.get(Number(subject)) ?? 0))
    .sort((a, b) => a.subjectsequence - b.subjectsequence);
  if (newEvents.length === 0) return { applied: 0, wasTracked: false };

  const rows = new Map(
    newEvents.map((event) => [
      event.subject,
      { id: Number(event.subject), events_seen: event.subjectsequence, facts: getPublicRepo(event) },
    ]),
  );
  await sql.query(
    `INSERT INTO hosted_repos SELECT * FROM jsonb_populate_recordset(NULL::hosted_repos, $1)
     ON CONFLICT (id) DO UPDATE SET (events_seen, facts) = (excluded.events_seen, excluded.facts)
     WHERE hosted_repos.events_seen < excluded.events_seen`,
    [toJsonParameter([...rows.values()])],
  );
  await saveClosures(sql, newEvents);

  // A repository that was private or deleted at any point in the batch is removed, even if it is public again by the
  // end.
  const hidden = newEvents.filter((event) => !getPublicRepo(event)).map(({ subject }) => Number(subject));
  if (hidden.length > 0) {
    await sql.query('DELETE FROM repositories WHERE github_id = ANY ($1)', [hidden]);
    for (const table of ['radar_repos', 'repo_cache'])
      await sql.query(`DELETE FROM ${table} WHERE github_repo_id = ANY ($1)`, [hidden]);
  }
  return { applied: newEvents.length, wasTracked: await syncHostedRepos(sql, ids, now, thresholds) };
}

/** Replaces today's snapshot with the current counts. Returns whether any of the repositories has metrics. */
export async function syncHostedRepos(
  sql: Sql,
  ids: readonly number[],
  now: Date,
  thresholds: SignalThresholds,
): Promise<boolean> {
  const rows = await sql.query<{ id: string; facts: HostedFacts }[]>(
    `SELECT r.id, facts FROM hosted_repos h JOIN repositories r ON github_id = h.id
     WHERE h.id = ANY ($1) AND facts IS NOT NULL ORDER BY h.id FOR UPDATE OF h`,
    [ids],
  );
  if (rows.length === 0) return false;
  const closures = await sql.query<{ repo_id: number; created_at: Date; closed_at: Date }[]>(
    'SELECT * FROM hosted_closures WHERE repo_id = ANY ($1) AND closed_at >= $2',
    [rows.map(({ facts }) => facts.id), getVelocityStart(now)],
  );
  const byRepo = groupBy(closures, ({ repo_id }) => repo_id);
  const toSyncResult = (facts: HostedFacts): SyncResult => {
    const recent = (byRepo.get(facts.id) ?? []).map((row) => ({
      createdAt: row.created_at.toISOString(),
      closedAt: row.closed_at.toISOString(),
    }));
    return {
      fetched: toFetchedRepo(facts),
      issues: computeIssueStatistics(facts.openIssues, facts.closedIssues, recent, now),
    };
  };
  await saveSyncResults(sql, new Map(rows.map(({ id, facts }) => [id, toSyncResult(facts)])), {
    now,
    thresholds,
    replacesToday: true,
  });
  return true;
}

/** Returns the id of the public hosted repository with this name. */
export async function findHostedId(sql: Sql, name: string): Promise<number | undefined> {
  const [row] = await sql.query<HostedRow[]>(
    "SELECT id FROM hosted_repos WHERE lower(facts ->> 'fullName') = lower($1) ORDER BY id DESC",
    [name],
  );
  return row?.id;
}

export async function getHostedRepo(sql: Sql, id: number): Promise<FetchedRepo> {
  const [row] = await lockHostedRepos(sql, [id]);
  if (!row?.facts) throw notHostedError();
  return toFetchedRepo(row.facts);
}

export function notHostedError(): ApiError {
  return validationError([{ field: 'repo', message: 'is not a public repository here' }], 'not-found');
}

export async function deleteOldClosures(sql: Sql, now: Date): Promise<void> {
  await sql.query('DELETE FROM hosted_closures WHERE closed_at < $1', [getVelocityStart(now)]);
}

function lockHostedRepos(sql: Sql, ids: readonly number[]): Promise<HostedRow[]> {
  return sql.query('SELECT * FROM hosted_repos WHERE id = ANY ($1) ORDER BY id FOR UPDATE', [ids]);
}

function getPublicRepo({ type, data: { repository } }: ContentEvent): HostedFacts | null {
  return repository && !repository.isPrivate && type !== 'crowsnest.repository.deleted.v1' ? repository : null;
}

async function saveClosures(sql: Sql, events: readonly ContentEvent[]): Promise<void> {
  const latest = new Map<string, object>();
  for (const { type, subject, data } of events) {
    if (!data.thread || !/\.issue\.(closed|reopened|deleted)\./.test(type)) continue;
    const { number, createdAt, closedAt } = data.thread;
    latest.set(`${subject} ${number}`, {
      repo_id: Number(subject),
      number,
      created_at: createdAt,
      closed_at: type.includes('.closed.') ? closedAt : null,
    });
  }
  if (latest.size === 0) return;
  const recordset = 'jsonb_populate_recordset(NULL::hosted_closures, $1) g';
  const rows = toJsonParameter([...latest.values()]);
  await sql.query(
    `DELETE FROM hosted_closures c USING ${recordset} WHERE (c.repo_id, c.number) = (g.repo_id, g.number)`,
    [rows],
  );
  await sql.query(`INSERT INTO hosted_closures SELECT * FROM ${recordset} WHERE closed_at IS NOT NULL`, [rows]);
}

function toFetchedRepo({
  id,
  fullName,
  description,
  language,
  stars,
  isArchived,
  createdAt,
}: HostedFacts): FetchedRepo {
  return {
    repo: {
      id,
      node_id: '',
      full_name: fullName,
      description,
      language,
      private: false,
      archived: isArchived,
      stargazers_count: stars,
      created_at: createdAt,
    },
  };
}
