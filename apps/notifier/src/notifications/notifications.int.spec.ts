import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, it } from 'vitest';
import { NotifierFixture } from '../testing/notifier-fixture';
import { TicketEventBuilder } from '../testing/ticket-events';

const cleanup = new Cleanup();
let fixture, owner;
beforeAll(async () => {
  fixture = await NotifierFixture.start(cleanup);
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(() => fixture.deleteChannels());
afterAll(() => cleanup.run());

const failure = (name, fields) => ({ repo: `${owner}/${name}`, status: 'failure', ...fields });
const success = (name, fields) => ({ repo: `${owner}/${name}`, status: 'success', ...fields });

describe('ticket events', () => {
  it('send a repeated failure only to the channels that subscribe to it', async () => {
    const plain = await fixture.addReceiverChannel();
    const verbose = await fixture.addReceiverChannel('webhook', { events: ['broke', 'failure'] });
    await fixture.publishRuns(failure('api'), failure('api'), success('api'));
    await Promise.all([
      plain.expectReceived('api broke', 'api fixed'),
      verbose.expectReceived('api broke', 'api failure'),
    ]);
  });

  it('are handled if their records have no headers', async () => {
    const { expectReceived } = await fixture.addReceiverChannel();
    const builder = new TicketEventBuilder();
    const records = [failure('api'), failure('api'), success('api')]
      .map((run) => builder.next(run, fixture.service.clock.now().toISOString()))
      .map((event) => ({ key: event.subject, value: Buffer.from(JSON.stringify(event, null, 2)) }));
    await fixture.service.host.bus.publish(TOPICS.ticketEvents, records);
    await expectReceived('api broke', 'api fixed');
  });
});
