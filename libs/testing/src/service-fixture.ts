import { eventMessage, waitUntilCaughtUp, type BusRecord } from '@crowsnest/bus';
import type { CloudEvent, Topic } from '@crowsnest/contracts';
import {
  Cleanup,
  startService,
  type BackgroundJob,
  type ServiceDefinition,
  type ServiceHost,
  type StartedService,
} from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { timeoutSignal } from '@crowsnest/utils';
import type { Api } from './api';
import { engineEnvironment } from './cluster';
import { openTestHost, recordTopic } from './engines';
import { TEST_TIMEOUT_MS } from './eventually';
import { FakeGateway } from './fake-gateway';
import { preparePostgres } from './prepare-postgres';
import { TestClock } from './test-clock';

export interface ServiceFixtureOptions {
  readonly environment?: Environment;
  /** By default it follows real time. */
  readonly clock?: TestClock;
}

/** One service in the test's process, on fresh engines, behind a `FakeGateway`. */
export class ServiceFixture {
  private service!: StartedService;
  private readonly serviceCleanup = new Cleanup();

  private constructor(
    private readonly definition: ServiceDefinition,
    readonly host: ServiceHost,
    readonly gateway: FakeGateway,
    readonly clock: TestClock,
  ) {}

  static async start(
    cleanup: Cleanup,
    definition: ServiceDefinition,
    { environment, clock = TestClock.running() }: ServiceFixtureOptions = {},
  ): Promise<ServiceFixture> {
    const host = { ...(await openTestHost(cleanup, { ...engineEnvironment(), ...environment })), now: clock.now };
    await preparePostgres(host.settings, [definition.name]);
    const fixture = new ServiceFixture(definition, host, await FakeGateway.start(host), clock);
    cleanup.add(() => fixture.stop());
    await fixture.restart();
    return fixture;
  }

  /** A client with the admin's token. It stays valid across restarts. */
  get api(): Api {
    return this.gateway.api;
  }

  get<T>(token: { prototype: T }): T {
    return this.service.get(token);
  }

  stop(): Promise<void> {
    return this.serviceCleanup.run();
  }

  /** Starts the service again on the same data. */
  async restart(): Promise<void> {
    await this.stop();
    this.service = await startService(this.definition, { ...this.host, cleanup: this.serviceCleanup });
    this.gateway.serviceUrl = await this.service.listen();
  }

  /** Runs a background job once. From then on, it runs only when the test calls this. */
  async runJob(token: { prototype: BackgroundJob }): Promise<void> {
    const job = this.get(token);
    await job.stop();
    await job.run(new AbortController().signal);
  }

  publish(topic: Topic, ...events: CloudEvent[]): Promise<void> {
    return this.host.bus.publish(topic, events.map(eventMessage));
  }

  /** Returns a list that fills with the topic's records, from its oldest. */
  record(topic: Topic): BusRecord[] {
    return recordTopic(this.host.bus, topic, this.host.cleanup);
  }

  /** Waits until the service has handled everything that was published to the topic before this call. */
  async waitUntilConsumed(topic: Topic): Promise<void> {
    const { name } = this.definition;
    const left = await waitUntilCaughtUp(this.host.bus, name, topic, timeoutSignal(TEST_TIMEOUT_MS));
    if (left > 0) throw new Error(`${name} has not consumed ${topic}`);
  }
}
