import { SIGNING_PRODUCERS, secretSettingOf, type Ticket } from '@crowsnest/contracts';
import { MINUTE_MS } from '@crowsnest/utils';
import { gatewayService } from '@crowsnest/gateway';
import { ingestService, Poller } from '@crowsnest/ingest';
import { startService, type ServiceHost, type StartedService } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { Api, engineEnvironment, FakeGithub, openTestHost, type Cleanup } from '@crowsnest/testing';
import { ticketsService, TimersJob } from '@crowsnest/tickets';

export const SECRET = 'webhook secret';
export const SIGNING_TOKEN = `whsec_${Buffer.from('a signing token of thirty bytes').toString('base64')}`;

const ADMIN_TOKEN = 'admin-token';
const FOREVER = new AbortController().signal;

/** Ingest and tickets in this process, beside a fake GitHub, with a clock that only the test moves. */
export class TicketsFixture {
  github!: FakeGithub;
  host!: ServiceHost;
  api!: Api;
  poller!: Poller;
  private time = Date.now();
  private tickets!: StartedService;

  readonly now = (): Date => new Date(this.time);

  static async open(cleanup: Cleanup, settings: Environment = {}): Promise<TicketsFixture> {
    const self = new TicketsFixture();
    self.github = await FakeGithub.start(cleanup, self.now);
    const environment = {
      ...engineEnvironment(),
      ...Object.fromEntries(SIGNING_PRODUCERS.map((name) => [secretSettingOf(name), `${SECRET},${SIGNING_TOKEN}`])),
      CROWSNEST_ADMIN_TOKEN: ADMIN_TOKEN,
      GITHUB_API_URL: self.github.url,
      GITHUB_TOKEN: self.github.token,
      ...settings,
    };
    self.host = { ...(await openTestHost(cleanup, environment)), now: self.now };
    self.tickets = await startService(ticketsService, self.host);
    await self.tickets.get(TimersJob).stop();
    const ingest = await self.addIngest();
    self.poller = ingest.get(Poller);
    const gateway = await startService(
      gatewayService({ ingest: ingest.server, tickets: self.tickets.server }),
      self.host,
    );
    self.api = new Api(await gateway.listen(), ADMIN_TOKEN);
    return self;
  }

  /** Another replica, which polls only when the test says so. */
  async addIngest(): Promise<StartedService> {
    const ingest = await startService(ingestService, this.host);
    await ingest.get(Poller).stop();
    return ingest;
  }

  pass(minutes: number): void {
    this.time += minutes * MINUTE_MS;
  }

  ago(minutes: number): string {
    return new Date(this.time - minutes * MINUTE_MS).toISOString();
  }

  /** A minute later. */
  async poll(poller = this.poller): Promise<void> {
    this.pass(1);
    await poller.run(FOREVER);
  }

  /** Fires what is due, as if the service had been awake all along. */
  async fireTimers(): Promise<void> {
    for (let tick = 0; tick < 3; tick++) {
      await this.tickets.get(TimersJob).run(FOREVER);
      this.pass(1.5);
    }
  }

  /** As it is once all that was accepted for the repository has been applied. */
  async ticketOf(repo: string): Promise<Ticket | undefined> {
    await this.api.waitUntilApplied(repo);
    return (await this.api.tickets(`repo=${encodeURIComponent(repo)}`))[0];
  }
}
