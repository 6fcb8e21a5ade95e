import { replayMessage } from '@crowsnest/bus';
import { deadLetterEventSchema, TOPICS } from '@crowsnest/contracts';
import { startService } from '@crowsnest/platform';
import { Cleanup, eventually, openTestHost, parseRecords, recordTopic } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Controller, Module } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';

const topic = TOPICS.workflowEvents;
const cleanup = new Cleanup();
let host, deadLetters;
beforeEach(async () => {
  host = await openTestHost(cleanup);
  deadLetters = recordTopic(host.bus, TOPICS.deadLetters, cleanup);
});
afterEach(() => cleanup.run());

/** Starts a service that has one `@EventPattern` method for each handler. */
async function startConsumers(name, ...handlers) {
  const controllers = handlers.map((handler) => {
    @Controller()
    class Consumer {
      @EventPattern(topic)
      async consume(records) {
        return handler(records);
      }
    }
    return Consumer;
  });
  @Module({ controllers })
  class Service {}
  await startService({ name, module: Service }, host);
}

/** Returns a handler that adds the text of each record to `handled`, unless `findRejections` throws for its batch. */
const recordInto = (handled, findRejections) => (records) => {
  const rejections = findRejections?.(records) ?? [];
  handled.push(...records.map(({ value }) => String(value)));
  return { rejections, applied: records.length - rejections.length };
};

async function consume(name, findRejections) {
  const handled = [];
  await startConsumers(name, recordInto(handled, findRejections));
  return handled;
}

const publish = (...texts) =>
  host.bus.publish(
    topic,
    texts.map((text) => ({ key: 'one', value: Buffer.from(text) })),
  );
const rejectAll = (records) => records.map((record) => ({ record, reason: 'unwanted' }));

async function waitForFirstDeadLetter() {
  await eventually(() => expect(deadLetters).not.toHaveLength(0));
  return deadLetterEventSchema.parse(parseRecords(deadLetters)[0]).data;
}

describe('an @EventPattern method', () => {
  it('dead-letters the one record that makes it throw, and handles the others in order', async () => {
    await publish('a', 'b', 'poison', 'c', 'd');
    const handled = await consume('tickets', (records) => {
      if (records.some(({ value }) => String(value) === 'poison')) throw new SyntaxError('cannot read it');
    });
    expect(await waitForFirstDeadLetter()).toMatchObject({
      consumer: 'tickets',
      topic,
      offset: '2',
      value: 'poison',
      reason: 'The handler failed: cannot read it',
    });
    expect(handled).toEqual(['a', 'b', 'c', 'd']);
  });

  it('retries during an outage, and dead-letters nothing', async () => {
    let failures = 5;
    await publish('a');
    const handled = await consume('tickets', (records) => {
      if (failures-- > 0) throw new UnavailableError('The store is down');
      return rejectAll(records.filter(({ value }) => String(value) === 'marker'));
    });
    await eventually(() => expect(handled).toEqual(['a']));
    await publish('marker');
    expect(await waitForFirstDeadLetter()).toMatchObject({ value: 'marker' });
    expect(deadLetters).toHaveLength(1);
  });

  it('truncates a huge record to fit its dead letter', async () => {
    await publish('"'.repeat(800_000));
    await consume('tickets', rejectAll);
    expect(await waitForFirstDeadLetter()).toMatchObject({ truncated: true, reason: 'unwanted' });
    expect(deadLetters[0].value.length).toBeLessThan(300_000);
  });

  it('receives a replay only in the service that rejected the record', async () => {
    let isFixed = false;
    const failing = await consume('tickets', (records) => (isFixed ? [] : rejectAll(records)));
    const bystander = await consume('ingest', () => []);
    await publish('a');
    const letter = await waitForFirstDeadLetter();

    isFixed = true;
    await host.bus.publish(topic, [replayMessage(letter)]);
    await publish('marker');
    await eventually(() =>
      expect([failing, bystander]).toEqual([
        ['a', 'a', 'marker'],
        ['a', 'marker'],
      ]),
    );
  });
});

describe('several @EventPattern methods for one topic', () => {
  const rejectText = (text) => (records) => rejectAll(records.filter(({ value }) => String(value) === text));
  const deadLetterValues = () => parseRecords(deadLetters).map(({ data }) => data.value);

  it('each receive every record, and a record that two of them reject becomes one dead letter', async () => {
    const [first, second, third] = [[], [], []];
    await startConsumers(
      'tickets',
      recordInto(first, rejectText('b')),
      recordInto(second, rejectText('b')),
      recordInto(third, rejectText('c')),
    );
    await publish('a', 'b', 'c');
    await eventually(() => expect(deadLetterValues().sort()).toEqual(['b', 'c']));
    expect([first, second, third]).toEqual(Array(3).fill(['a', 'b', 'c']));
  });

  it('may return nothing', async () => {
    await startConsumers('tickets', () => undefined, recordInto([], rejectText('b')));
    await publish('a', 'b');
    await eventually(() => expect(deadLetterValues()).toEqual(['b']));
  });

  it('do not lose a record to a bug in one while another has an outage', async () => {
    const handled = [];
    let outages = 4;
    await startConsumers(
      'tickets',
      () => {
        throw new TypeError('a bug');
      },
      recordInto(handled, () => {
        if (outages-- > 0) throw new UnavailableError('The store is down');
      }),
    );
    await publish('a');
    expect(await waitForFirstDeadLetter()).toMatchObject({ value: 'a', reason: 'The handler failed: a bug' });
    expect(handled).toContain('a');
  });
});
