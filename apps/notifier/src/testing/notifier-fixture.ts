import { deepStrictEqual } from 'node:assert';
import { TOPICS, type ChannelDelivery, type CreatedChannel, type WebhookMessage } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import { eventually, FakeReceiver, ServiceFixture, type Api, type Cleanup } from '@crowsnest/testing';
import { notifierService } from '../app.module';
import { DispatchJob } from '../dispatch/dispatch.job';
import { TicketEventBuilder, type TestRun } from './ticket-events';

export const PUBLIC_URL = 'https://crowsnest.example';

export interface TestChannel extends CreatedChannel {
  readonly path: string;
  /** Returns the channel's deliveries, oldest first. */
  readonly log: () => Promise<ChannelDelivery[]>;
}

export interface ReceiverChannel extends TestChannel {
  readonly receiver: FakeReceiver;
  /** Returns each webhook that has arrived as the repository's name and the event, such as `api broke`. */
  readonly received: () => string[];
  readonly expectReceived: (...expected: string[]) => Promise<void>;
}

/** The notifier on fresh engines. Its clock runs, and a test can advance it. */
export class NotifierFixture {
  private readonly events = new TicketEventBuilder();

  private constructor(readonly service: ServiceFixture) {}

  static async start(cleanup: Cleanup, settings: Environment = {}): Promise<NotifierFixture> {
    const environment = { CROWSNEST_PUBLIC_URL: PUBLIC_URL, ...settings };
    return new NotifierFixture(await ServiceFixture.start(cleanup, notifierService, { environment }));
  }

  /** A client with the admin's token. */
  get api(): Api {
    return this.service.api;
  }

  publishRuns(...runs: TestRun[]): Promise<void> {
    const now = this.service.clock.now().toISOString();
    return this.service.publish(TOPICS.ticketEvents, ...runs.map((run) => this.events.next(run, now)));
  }

  advanceAndDispatch(minutes: number): void {
    this.service.clock.advance({ minutes });
    this.service.get(DispatchJob).wake();
  }

  async addChannel(fields: object): Promise<TestChannel> {
    const { status, body } = await this.api.post<CreatedChannel>('/api/v1/channels', fields);
    if (status !== 201) throw new Error(`The channel was refused: ${JSON.stringify(body)}`);
    const path = `/api/v1/channels/${body.id}`;
    return { ...body, path, log: async () => (await this.api.all<ChannelDelivery>(`${path}/deliveries`)).reverse() };
  }

  async addReceiverChannel(kind: FakeReceiver['kind'] = 'webhook', fields: object = {}): Promise<ReceiverChannel> {
    const receiver = await FakeReceiver.start(this.service.host.cleanup, kind);
    const received = (): string[] =>
      receiver.messages.map(({ json }) => {
        const { repo, event } = (json as WebhookMessage).data;
        return `${repo?.split('/')[1]} ${event}`;
      });
    const expectReceived = (...expected: string[]): Promise<void> =>
      eventually(() => deepStrictEqual(received(), expected));
    return { ...(await this.addChannel({ kind, url: receiver.url, ...fields })), receiver, received, expectReceived };
  }

  async deleteChannels(): Promise<void> {
    for (const { id } of await this.api.all<CreatedChannel>('/api/v1/channels')) {
      await this.api.send('DELETE', `/api/v1/channels/${id}`);
    }
  }
}
