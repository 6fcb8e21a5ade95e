import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, openTestHost, recordTopic } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';

const topic = TOPICS.workflowEvents;
const cleanup = new Cleanup();
let bus;
beforeEach(async () => void ({ bus } = await openTestHost(cleanup)));
afterEach(() => cleanup.run());

const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => ({ key: `key-${index % 7}`, value: Buffer.from(String(from + index)) }));
const getNumbers = (records) => records.map(({ value }) => Number(value));
const sorted = (records) => getNumbers(records).sort((a, b) => a - b);
const waitForRecords = (records, length) => eventually(() => expect(records.length).toBeGreaterThanOrEqual(length));

describe('the bus', () => {
  it('delivers keys, bytes and headers unchanged, including nulls', async () => {
    const messages = [
      { key: 'café', value: Buffer.from([0, 10, 255]), headers: { trace: 'a\nb' } },
      { key: null, value: Buffer.from('no key'), headers: {} },
      { key: 'null', value: null, headers: {} },
      { key: 'empty', value: Buffer.alloc(0), headers: {} },
    ];
    await bus.publish(topic, messages);
    const seen = recordTopic(bus, topic, cleanup);
    await waitForRecords(seen, 4);
    for (const message of messages) expect(seen).toContainEqual(expect.objectContaining({ topic, ...message }));
    expect(await bus.isReady()).toBe(true);
  });

  it("keeps each key's order across concurrent publishers, and delivers batches", async () => {
    const messages = numbered(700);
    await Promise.all(messages.map((message) => bus.publish(topic, [message])));
    const batches = [];
    const subscription = bus.subscribe('readers', topic, async (records) => void batches.push(records));
    cleanup.add(() => subscription.close());
    await eventually(() => expect(batches.flat()).toHaveLength(700));

    const withKey = (records, wanted) => getNumbers(records.filter(({ key }) => key === wanted));
    for (const { key } of numbered(7)) expect(withKey(batches.flat(), key)).toEqual(withKey(messages, key));
    expect(batches.length).toBeLessThan(70);
  });

  it('publishes more data than fits in one request to a broker', async () => {
    await bus.publish(topic, Array(20).fill({ key: 'one', value: Buffer.alloc(290_000, 'x') }));
    const seen = recordTopic(bus, topic, cleanup);
    await waitForRecords(seen, 20);
    expect(new Set(seen.map(({ offset }) => offset)).size).toBe(20);
  });

  it('gives every group all records of its topic, and no others', async () => {
    await bus.publish(TOPICS.ticketEvents, numbered(5, 100));
    await bus.publish(topic, numbered(20));
    for (const seen of [recordTopic(bus, topic, cleanup), recordTopic(bus, topic, cleanup)]) {
      await waitForRecords(seen, 20);
      expect(sorted(seen)).toEqual(sorted(numbered(20)));
    }
  });

  it('gives a tail listener only the records published after it has caught up', async () => {
    await bus.publish(topic, numbered(20));
    const seen = [];
    await new Promise((onCaughtUp) => {
      const tail = bus.tail(topic, { onCaughtUp, onRecords: (records) => seen.push(...records) });
      cleanup.add(() => tail.close());
    });
    await bus.publish(topic, numbered(20, 20));
    await waitForRecords(seen, 20);
    expect(sorted(seen)).toEqual(sorted(numbered(20, 20)));
  });

  it('lets a group continue where its last member stopped', async () => {
    const first = new Cleanup();
    const before = recordTopic(bus, topic, first, 'readers');
    await bus.publish(topic, numbered(20));
    await waitForRecords(before, 20);
    await first.run();

    await bus.publish(topic, numbered(20, 20));
    const after = recordTopic(bus, topic, cleanup, 'readers');
    await waitForRecords(after, 20);
    expect(sorted(after)).toEqual(sorted(numbered(20, 20)));
  });

  it.each([Error, TypeError])('redelivers a batch whose handler threw a %o', async (Failure) => {
    const handled = [];
    let failures = 2;
    const subscription = bus.subscribe('readers', topic, async (records) => {
      if (failures-- > 0) throw new Failure('not yet');
      handled.push(...records);
    });
    cleanup.add(() => subscription.close());
    await bus.publish(topic, numbered(20));
    await eventually(() => expect(new Set(sorted(handled))).toEqual(new Set(sorted(numbered(20)))));
  });

  it('gives another member the batch of a member that stops while handling it', async () => {
    await bus.publish(topic, numbered(1));
    let stuck;
    await new Promise((onStarted) => {
      stuck = bus.subscribe('readers', topic, (_, signal) => {
        onStarted();
        return new Promise((_, reject) => signal.addEventListener('abort', () => reject(new Error('stopped'))));
      });
    });
    await stuck.close();
    const seen = recordTopic(bus, topic, cleanup, 'readers');
    await eventually(() => expect(getNumbers(seen)).toEqual([0]));
  });
});
