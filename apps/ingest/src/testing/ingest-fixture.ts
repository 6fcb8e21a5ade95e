import type { BusRecord } from '@crowsnest/bus';
import { getSecretSettingName, SIGNING_PRODUCERS, TOPICS } from '@crowsnest/contracts';
import { FakeGithub, ServiceFixture, TestClock, type Api, type Cleanup } from '@crowsnest/testing';
import { ingestService } from '../app.module';
import { PollJob } from '../watches/poll.job';

export const WEBHOOK_SECRET = 'webhook secret';
export const SIGNING_TOKEN = `whsec_${Buffer.from('a signing token of thirty bytes').toString('base64')}`;
/** A plain token that is not base64, and so decodes to an empty key. */
const SYMBOLS_ONLY_SECRET = '!@$%^&*()';

/** The ingest service beside a fake GitHub, with a clock that only the test moves. */
export class IngestFixture {
  /** Fills with the records that the service publishes for the tickets service. */
  readonly published: BusRecord[];

  private constructor(
    readonly service: ServiceFixture,
    readonly github: FakeGithub,
  ) {
    this.published = service.record(TOPICS.workflowRuns);
  }

  static async start(cleanup: Cleanup): Promise<IngestFixture> {
    const clock = TestClock.frozen();
    const github = await FakeGithub.start(cleanup, clock.now);
    const secrets = [WEBHOOK_SECRET, SIGNING_TOKEN, SYMBOLS_ONLY_SECRET].join();
    const environment = {
      ...Object.fromEntries(SIGNING_PRODUCERS.map((name) => [getSecretSettingName(name), secrets])),
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.token,
    };
    const service = await ServiceFixture.start(cleanup, ingestService, { clock, environment });
    await service.get(PollJob).stop();
    return new IngestFixture(service, github);
  }

  /** A client with the admin's token. */
  get api(): Api {
    return this.service.api;
  }

  /** Advances the clock by a minute, and polls once. */
  async poll(): Promise<void> {
    this.service.clock.advance({ minutes: 1 });
    await this.service.runJob(PollJob);
  }
}
