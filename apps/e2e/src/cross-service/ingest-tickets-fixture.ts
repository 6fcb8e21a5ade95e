import { getSecretSettingName, SIGNING_PRODUCERS, type Ticket } from '@crowsnest/contracts';
import { gatewayService } from '@crowsnest/gateway';
import { GitlabPollJob, ingestService, InstallationsJob, PollJob } from '@crowsnest/ingest';
import { startService, type ServiceHost, type StartedService } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { Api, engineEnvironment, FakeGithub, FakeGitlab, openTestHost, type Cleanup } from '@crowsnest/testing';
import { ticketsService, TimersJob } from '@crowsnest/tickets';
import { MINUTE_MS } from '@crowsnest/utils';

export const WEBHOOK_SECRET = 'webhook secret';
const SIGNING_TOKEN = `whsec_${Buffer.from('a signing token of thirty bytes').toString('base64')}`;

const ADMIN_TOKEN = 'admin-token';
const NEVER_ABORTED = new AbortController().signal;

/** Ingest and tickets in this process, beside a fake GitHub and GitLab, with a clock that only the test moves. */
export class IngestTicketsFixture {
  github!: FakeGithub;
  gitlab!: FakeGitlab;
  host!: ServiceHost;
  api!: Api;
  pollJob!: PollJob;
  gitlabPollJob!: GitlabPollJob;
  private time = Date.now();
  private tickets!: StartedService;

  readonly now = (): Date => new Date(this.time);

  static async open(
    cleanup: Cleanup,
    settings: Environment | ((github: FakeGithub) => Environment) = {},
  ): Promise<IngestTicketsFixture> {
    const self = new IngestTicketsFixture();
    self.github = await FakeGithub.start(cleanup, self.now);
    self.gitlab = await FakeGitlab.start(cleanup, self.now);
    const environment = {
      ...engineEnvironment(),
      ...Object.fromEntries(
        SIGNING_PRODUCERS.map((name) => [getSecretSettingName(name), `${WEBHOOK_SECRET},${SIGNING_TOKEN}`]),
      ),
      CROWSNEST_ADMIN_TOKEN: ADMIN_TOKEN,
      GITHUB_API_URL: self.github.url,
      GITHUB_TOKEN: self.github.token,
      GITLAB_URL: self.gitlab.url,
      GITLAB_TOKEN: self.gitlab.token,
      ...(typeof settings === 'function' ? settings(self.github) : settings),
    };
    self.host = { ...(await openTestHost(cleanup, environment)), now: self.now };
    self.tickets = await startService(ticketsService, self.host);
    await self.tickets.get(TimersJob).stop();
    const ingest = await self.addIngest();
    self.pollJob = ingest.get(PollJob);
    self.gitlabPollJob = ingest.get(GitlabPollJob);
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
    await ingest.get(PollJob).stop();
    await ingest.get(GitlabPollJob).stop();
    await ingest.get(InstallationsJob).stop();
    return ingest;
  }

  advanceMinutes(minutes: number): void {
    this.time += minutes * MINUTE_MS;
  }

  minutesAgo(minutes: number): string {
    return new Date(this.time - minutes * MINUTE_MS).toISOString();
  }

  /** Advances the clock by a minute, and polls once. */
  async poll(pollJob: PollJob | GitlabPollJob = this.pollJob): Promise<void> {
    this.advanceMinutes(1);
    await pollJob.run(NEVER_ABORTED);
  }

  /** Fires the timers that are due. It takes several ticks, because the job waits for late runs after a pause. */
  async fireTimers(): Promise<void> {
    for (let tick = 0; tick < 3; tick++) {
      await this.tickets.get(TimersJob).run(NEVER_ABORTED);
      this.advanceMinutes(1.5);
    }
  }

  /** Returns the ticket after everything that was accepted for the repository has been applied. */
  async findTicket(repo: string): Promise<Ticket | undefined> {
    await this.api.waitUntilApplied(repo);
    return (await this.api.tickets(`repo=${encodeURIComponent(repo)}`))[0];
  }
}
