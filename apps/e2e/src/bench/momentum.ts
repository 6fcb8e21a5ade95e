import type { ImportResult, Radar } from '@crowsnest/contracts';
import { BackfillJob, Database, SyncJob } from '@crowsnest/momentum';
import { Cleanup, Installation, TestClock, toNodeId, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { existsSync, readFileSync } from 'node:fs';
import { AllServicesFixture } from '../cross-service/all-services-fixture';
import { measureWebhooksDuring, type WebhookLatency } from './webhook-latency';

export interface ImportMeasurement {
  readonly rows: number;
  readonly seconds: number;
  /** The slowest of the requests for radars that are repeated during the import. */
  readonly slowestOtherMs: number;
  readonly webhookMs: WebhookLatency;
}

/** With no file, it makes up 250,000 rows. */
export async function measureImport(path: string | undefined): Promise<ImportMeasurement> {
  if (path && !existsSync(path)) throw new Error(`There is no file ${path}`);
  return Cleanup.around(async (cleanup) => {
    const installation = new Installation(cleanup, { CROWSNEST_METRIC_RETENTION_DAYS: '0' });
    const api = await installation.start();
    const body = path ? readFileSync(path) : generateCsv();
    const { result, webhookMs } = await measureWebhooksDuring(api, installation.webhookSecret, () =>
      timeImport(api, body),
    );
    return { ...result, webhookMs };
  });
}

async function timeImport(api: Api, body: Buffer | string): Promise<Omit<ImportMeasurement, 'webhookMs'>> {
  const startedAt = performance.now();
  let isDone = false;
  let slowestOtherMs = 0;
  const importing = api.post<ImportResult>('/api/v1/star-metrics/import', body).finally(() => (isDone = true));
  while (!isDone) {
    const askedAt = performance.now();
    if ((await api.get('/api/v1/radars')).status !== 200) throw new Error('Another route failed during the import');
    slowestOtherMs = Math.max(slowestOtherMs, performance.now() - askedAt);
    await sleep(50);
  }
  const { status, body: result } = await importing;
  if (status !== 200) throw new Error(`The import was answered with ${JSON.stringify(result)}`);
  return { rows: result.rows, seconds: (performance.now() - startedAt) / 1000, slowestOtherMs };
}

function generateCsv(): string {
  const rows = Array.from({ length: 250_000 }, (_, index) => {
    const day = Math.floor(index / 3_500);
    const repo = index % 3_500;
    return `${new Date(Date.UTC(2025, 0, 1 + day)).toISOString().slice(0, 10)},acme/repo-${repo},${1_000 + day * (repo % 40)}`;
  });
  return ['date,repo,stars', ...rows].join('\n');
}

export interface SyncMeasurement {
  readonly points: number;
  readonly restCalls: number;
  readonly seconds: number;
}

/**
 * The first day's sync reads each repository's releases. The day that is measured is the next, on which only stars
 * change.
 */
export async function measureQuietDay(repos: number): Promise<SyncMeasurement> {
  return Cleanup.around(async (cleanup) => {
    const clock = TestClock.frozen(Date.UTC(2027, 2, 10, 12));
    const fixture = await AllServicesFixture.open(cleanup, ['momentum'], {}, clock);
    const { api, github } = fixture;
    const sync = (): Promise<void> => fixture.runJob('momentum', SyncJob);
    const query = async <Row>(text: string, ...parameters: unknown[]): Promise<Row[]> =>
      (await fixture.get('momentum', Database)?.asService((sql) => sql.query<Row[]>(text, parameters))) ?? [];
    const radarId = (await api.post<Radar>('/api/v1/radars', { name: 'Mine' })).body.id;
    const issues = [
      { createdAt: '2027-01-01T00:00:00Z' },
      { createdAt: '2027-03-01T00:00:00Z', closedAt: '2027-03-09T00:00:00Z' },
    ];
    const all = Array.from({ length: repos }, (_, id) =>
      github.addRepo({ issues, releases: id % 10 ? [] : [{ id, tag: 'v1.0.0', publishedAt: '2027-01-01T00:00:00Z' }] }),
    );
    // Straight into the tables, as if many users had each filled their radars yesterday.
    await query(
      `WITH added AS (
         INSERT INTO repositories (github_id, node_id, owner, name, created_at, last_wanted_at, history_day)
         SELECT id, node_id, 'acme', 'repo-' || id, $3, $3, extract(epoch FROM $3::timestamptz) / 86400 FROM unnest($1::bigint[], $2::text[]) AS r(id, node_id)
         RETURNING github_id
       ) INSERT INTO radar_repos (radar_id, github_repo_id, added_at) SELECT $4, github_id, $3 FROM added`,
      ...[all.map(({ id }) => id), all.map(toNodeId), clock.now(), radarId],
    );
    // Their older history is read once, and is not part of a day's cost.
    await fixture.get('momentum', BackfillJob)?.stop();
    await sync();

    for (const repo of all) repo.stars += repo.id % 20;
    github.calls.length = github.points = 0;
    const startedAt = performance.now();
    clock.advance({ days: 1 });
    await sync();
    const seconds = (performance.now() - startedAt) / 1000;
    const [{ count } = { count: 0 }] = await query<{ count: number }>(
      'SELECT count(*) FROM star_metrics WHERE recorded_at = $1 AND daily_change IS NOT NULL',
      `${clock.now().toISOString().slice(0, 10)}T00:00Z`,
    );
    if (count !== repos) throw new Error(`${count} of ${repos} repositories got their snapshot`);
    return {
      points: github.points,
      restCalls: github.calls.filter((call) => !call.endsWith('/graphql')).length,
      seconds,
    };
  });
}
