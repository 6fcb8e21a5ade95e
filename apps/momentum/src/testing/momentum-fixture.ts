import type { BusRecord } from '@crowsnest/bus';
import { momentumEventSchema, TOPICS, type MomentumEvent, type Radar } from '@crowsnest/contracts';
import { BackgroundJob } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import {
  eventually,
  FakeGithub,
  recordTopic,
  ServiceFixture,
  TestClock,
  uniqueName,
  type Api,
  type ApiResponse,
  type Cleanup,
} from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { isEqual, range } from 'es-toolkit';
import { momentumService } from '../app.module';
import { BackfillJob } from '../backfill/backfill.job';
import { Database } from '../database/database';
import { RetentionJob } from '../retention/retention.job';
import { SourcesJob } from '../sources/sources.job';
import { SyncJob } from '../sync/sync.job';

export interface RadarOwner {
  readonly api: Api;
  readonly login: string;
  /** The path of the user's one radar. */
  readonly radar: string;
  readonly track: (repo: string | number) => Promise<ApiResponse>;
}

/** The momentum service beside a fake GitHub. Its clock moves and its jobs run only when the test says so. */
export class MomentumFixture {
  private constructor(
    readonly service: ServiceFixture,
    readonly github: FakeGithub,
    readonly clock: TestClock,
    private readonly published: readonly BusRecord[],
  ) {}

  static async start(
    cleanup: Cleanup,
    settings: Environment | ((github: FakeGithub) => Environment) = {},
  ): Promise<MomentumFixture> {
    const clock = TestClock.frozen(Date.UTC(2027, 2, 10, 12));
    const github = await FakeGithub.start(cleanup, clock.now);
    const environment = {
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.token,
      ...(typeof settings === 'function' ? settings(github) : settings),
    };
    const service = await ServiceFixture.start(cleanup, momentumService, { environment, clock });
    for (const job of [SourcesJob, SyncJob, BackfillJob, RetentionJob]) await service.get<BackgroundJob>(job).stop();
    return new MomentumFixture(service, github, clock, recordTopic(service.host.bus, TOPICS.momentumEvents, cleanup));
  }

  get admin(): Api {
    return this.service.api;
  }

  get database(): Database {
    return this.service.get(Database);
  }

  /** Returns the date that is `days` from today, as YYYY-MM-DD. */
  date(days = 0): string {
    return new Date(this.clock.now().getTime() + days * DAY_MS).toISOString().slice(0, 10);
  }

  /** Returns a fake repository's `history`, in which the last gain is today's. */
  history(...gains: (number | number[])[]): Record<string, number> {
    return Object.fromEntries(gains.flat().map((gain, index, all) => [this.date(index + 1 - all.length), gain]));
  }

  /** Imports one count for each day, the last of them `daysAgo`. */
  importCounts(repo: string, counts: readonly number[], daysAgo = 0): Promise<ApiResponse> {
    const rows = counts.map((stars, index) => `${this.date(index + 1 - counts.length - daysAgo)},${repo},${stars}`);
    return this.admin.post('/api/v1/star-metrics/import', ['date,repo,stars', ...rows].join('\n'));
  }

  /** Returns the activity that has been announced about a repository, with the channels that were named. */
  async listAnnounced(repoId: number): Promise<MomentumEvent['data'][]> {
    const [{ events = 0 } = {}] = await this.query<{ events: number }>(
      'SELECT events FROM repositories WHERE github_id = $1',
      repoId,
    );
    return eventually(() => {
      const own = this.published
        .map(({ value }) => momentumEventSchema.parse(JSON.parse(String(value))))
        .filter(({ subject }) => subject === String(repoId));
      const numbers = own.map(({ subjectsequence }) => subjectsequence);
      if (!isEqual(numbers, range(1, events + 1)))
        throw new Error(`Of ${events} events, these were published: ${numbers.join()}`);
      return own.map(({ data }) => data);
    });
  }

  sync(): Promise<void> {
    return this.service.runJob(SyncJob);
  }

  backfill(): Promise<void> {
    return this.service.runJob(BackfillJob);
  }

  async fillRadars(): Promise<void> {
    await this.service.runJob(SourcesJob);
    await this.sync();
  }

  async syncNextDay(): Promise<void> {
    this.clock.advance({ days: 1 });
    await this.sync();
  }

  query<Row>(text: string, ...parameters: unknown[]): Promise<Row[]> {
    return this.database.asService((sql) => sql.query(text, parameters));
  }

  async createRadarOwner(role: 'member' | 'admin' = 'member'): Promise<RadarOwner> {
    const login = uniqueName('user');
    const api = await this.admin.createUser(login, role);
    const radar = `/api/v1/radars/${(await api.post<Radar>('/api/v1/radars', { name: 'Mine' })).body.id}`;
    return { api, login, radar, track: (repo) => api.post(`${radar}/repos`, { repo }) };
  }
}
