import { contentService } from '@crowsnest/content';
import type { Radar } from '@crowsnest/contracts';
import { AccountDeletionService, gatewayService } from '@crowsnest/gateway';
import { Database, momentumService, RetentionJob, SyncJob } from '@crowsnest/momentum';
import { startService, type ServiceHost, type StartedService } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import {
  Api,
  engineEnvironment,
  FakeGithub,
  onCluster,
  openTestHost,
  seedPostgres,
  uniqueName,
  type ApiResponse,
  type Cleanup,
} from '@crowsnest/testing';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';

const ADMIN_TOKEN = 'admin-token';
const FOREVER = new AbortController().signal;

/** A user with one radar. */
export interface Watcher {
  readonly api: Api;
  readonly login: string;
  readonly radar: string;
  readonly track: (repo: string | number) => Promise<ApiResponse>;
}

/** The product in this process, beside a fake GitHub, with a clock that only the test moves. */
export class MomentumFixture {
  github!: FakeGithub;
  host!: ServiceHost;
  admin!: Api;
  private time = Date.UTC(2027, 2, 10, 12);
  private momentum!: StartedService;
  private gateway!: StartedService;

  readonly now = (): Date => new Date(this.time);

  static async open(
    cleanup: Cleanup,
    settingsFor: (github: FakeGithub) => Environment = () => ({}),
  ): Promise<MomentumFixture> {
    const self = new MomentumFixture();
    const github = (self.github = await FakeGithub.start(cleanup, self.now));
    const settings = {
      CROWSNEST_ADMIN_TOKEN: ADMIN_TOKEN,
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.token,
      ...settingsFor(github),
    };
    const host = (self.host = {
      ...(await openTestHost(cleanup, { ...engineEnvironment(), ...settings })),
      now: self.now,
    });
    if (!onCluster) await seedPostgres(host.settings.dataDir);
    self.momentum = await startService(momentumService, host);
    const content = await startService(contentService, host);
    self.gateway = await startService(
      gatewayService({ momentum: self.momentum.server, content: content.server }),
      host,
    );
    self.admin = new Api(await self.gateway.listen(), ADMIN_TOKEN);
    // From here on only the test runs them.
    for (const chore of [self.momentum.get(SyncJob), self.momentum.get(RetentionJob)]) await chore.stop();
    return self;
  }

  get database(): Database {
    return this.momentum.get(Database);
  }

  pass({ days = 0, hours = 0, minutes = 0 }): void {
    this.time += days * DAY_MS + hours * HOUR_MS + minutes * MINUTE_MS;
  }

  /** The date so many days from today. */
  date(days = 0): string {
    return new Date(this.time + days * DAY_MS).toISOString().slice(0, 10);
  }

  sync(): Promise<void> {
    return this.momentum.get(SyncJob).run(FOREVER);
  }

  async nextDay(): Promise<void> {
    this.pass({ days: 1 });
    await this.sync();
  }

  async sweep(): Promise<void> {
    await this.momentum.get(RetentionJob).run(FOREVER);
    await this.gateway.get(AccountDeletionService).run(FOREVER);
  }

  query<Row>(text: string, ...parameters: unknown[]): Promise<Row[]> {
    return this.database.asService((sql) => sql.query(text, parameters));
  }

  async watcher(role: 'member' | 'admin' = 'member'): Promise<Watcher> {
    const login = uniqueName('user');
    const api = await this.admin.createUser(login, role);
    const radar = `/api/v1/radars/${(await api.post<Radar>('/api/v1/radars', { name: 'Mine' })).body.id}`;
    return { api, login, radar, track: (repo) => api.post(`${radar}/repos`, { repo }) };
  }
}
