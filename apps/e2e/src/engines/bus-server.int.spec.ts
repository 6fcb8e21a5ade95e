import { replayMessage } from '@crowsnest/bus';
import { deadLetterEventSchema, TOPICS } from '@crowsnest/contracts';
import { UnavailableError } from '@crowsnest/utils';
import { startService } from '@crowsnest/platform';
import { Cleanup, eventually, openTestHost, recordTopic, parseRecords } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { Controller, Module } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';

const topic = TOPICS.workflowEvents;
const cleanup = new Cleanup();
let host, letters;
beforeEach(async () => {
  host = await openTestHost(cleanup);
  letters = recordTopic(host.bus, TOPICS.deadLetters, cleanup);
});
afterEach(() => cleanup.run());

/** Returns the texts of the batches that `judge` let through. */
async function consume(name, judge) {
  const handled = [];
  @Controller()
  class Consumer {
    @EventPattern(topic)
    async consume(records) {
      const rejections = judge(records) ?? [];
      handled.push(...records.map(({ value }) => String(value)));
      return { rejections, applied: records.length - rejections.length };
    }
  }
  @Module({ controllers: [Consumer] })
  class Service {}
  await startService({ name, module: Service }, host);
  return handled;
}

const publish = (...texts) =>
  host.bus.publish(
    topic,
    texts.map((text) => ({ key: 'one', value: Buffer.from(text) })),
  );
const rejectAll = (records) => records.map((record) => ({ record, reason: 'unwanted' }));

async function firstLetter() {
  await eventually(() => expect(letters).not.toHaveLength(0));
  return deadLetterEventSchema.parse(parseRecords(letters)[0]).data;
}

describe('an @EventPattern method', () => {
  it('has the one record that breaks it dead-lettered, and the others handled in order', async () => {
    await publish('a', 'b', 'poison', 'c', 'd');
    const handled = await consume('tickets', (records) => {
      if (records.some(({ value }) => String(value) === 'poison')) throw new SyntaxError('cannot read it');
    });
    expect(await firstLetter()).toMatchObject({
      consumer: 'tickets',
      topic,
      offset: '2',
      value: 'poison',
      reason: 'The handler failed: cannot read it',
    });
    expect(handled).toEqual(['a', 'b', 'c', 'd']);
  });

  it('outlasts an outage, with nothing dead-lettered', async () => {
    let failures = 5;
    await publish('a');
    const handled = await consume('tickets', (records) => {
      if (failures-- > 0) throw new UnavailableError('The store is down');
      return rejectAll(records.filter(({ value }) => String(value) === 'marker'));
    });
    await eventually(() => expect(handled).toEqual(['a']));
    await publish('marker');
    expect(await firstLetter()).toMatchObject({ value: 'marker' });
    expect(letters).toHaveLength(1);
  });

  it('has a huge record cut to fit its dead letter', async () => {
    await publish('"'.repeat(800_000));
    await consume('tickets', rejectAll);
    expect(await firstLetter()).toMatchObject({ truncated: true, reason: 'unwanted' });
    expect(letters[0].value.length).toBeLessThan(300_000);
  });

  it('gets a replay only if it was the one that failed', async () => {
    let isMended = false;
    const failing = await consume('tickets', (records) => (isMended ? [] : rejectAll(records)));
    const bystander = await consume('ingest', () => []);
    await publish('a');
    const letter = await firstLetter();

    isMended = true;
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
