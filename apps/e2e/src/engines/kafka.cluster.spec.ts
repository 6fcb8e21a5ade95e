import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, engineEnvironment, eventually, openTestHost, recordTopic, testCluster } from '@crowsnest/testing';
import { SetupError } from '@crowsnest/utils';
import { afterEach, describe, expect, it, vi } from 'vitest';
import kafkajs from 'kafkajs';
import Broker from 'kafkajs/src/broker/index.js';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import protocolErrors from 'kafkajs/src/protocol/error.js';

const COORDINATOR_LOAD_IN_PROGRESS = 14;
const topic = TOPICS.workflowEvents;
const { broker, secure } = testCluster();
const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const open = (settings) => openTestHost(cleanup, { ...engineEnvironment(), ...settings });
const client = () => new kafkajs.Kafka({ brokers: [broker], logLevel: kafkajs.logLevel.NOTHING });
const trusting = { KAFKA_TLS_CA_FILE: secure.certFile };
const login = {
  KAFKA_BROKERS: secure.saslBroker,
  KAFKA_SASL_USERNAME: secure.username,
  KAFKA_SASL_PASSWORD: secure.password,
};

describe('on Kafka', () => {
  it('creates the missing topics as the settings say', async () => {
    const { settings } = await open({ KAFKA_PARTITIONS: '3', KAFKA_REPLICATION_FACTOR: '1' });
    const admin = client().admin();
    cleanup.add(() => admin.disconnect());
    await admin.connect();
    const topics = Object.values(TOPICS).map((name) => settings.kafka.topicPrefix + name);
    const metadata = await eventually(() => admin.fetchTopicMetadata({ topics }));
    expect(metadata.topics.map(({ partitions }) => partitions.length)).toEqual(topics.map(() => 3));
  });

  it.each([
    ['SASL PLAIN over TLS', { ...login, ...trusting }],
    ['SCRAM-SHA-256', { ...login, ...trusting, KAFKA_SASL_MECHANISM: 'SCRAM-SHA-256' }],
    ['SCRAM-SHA-512', { ...login, ...trusting, KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512' }],
    [
      'a client certificate',
      {
        ...trusting,
        KAFKA_BROKERS: secure.mutualBroker,
        KAFKA_TLS_CERT_FILE: secure.certFile,
        KAFKA_TLS_KEY_FILE: secure.keyFile,
      },
    ],
  ])('produces and consumes with %s', async (_, settings) => {
    const { bus } = await open(settings);
    await bus.publish(topic, [{ key: null, value: Buffer.from('hello') }]);
    const seen = recordTopic(bus, topic, cleanup);
    await eventually(() => expect(seen.map(({ value }) => String(value))).toEqual(['hello']));
  });

  it.each([
    ['a wrong password', { ...login, ...trusting, KAFKA_SASL_PASSWORD: 'wrong' }, /authentication failed/i],
    ['a certificate that it does not trust', { ...login, KAFKA_TLS: 'true' }, /self.signed certificate/],
    ['more replicas than brokers', { KAFKA_REPLICATION_FACTOR: '3' }, /replication/i],
  ])('refuses to start with %s', async (_, settings, cause) => {
    const opening = open(settings);
    await expect(opening).rejects.toThrow(SetupError);
    await expect(opening).rejects.toThrow(cause);
  });

  it('skips aborted transactions and their markers', async () => {
    const { bus, settings } = await open({ KAFKA_PARTITIONS: '1' });
    const { topicPrefix } = settings.kafka;
    const producer = client().producer({ transactionalId: topicPrefix, idempotent: true, maxInFlightRequests: 1 });
    cleanup.add(() => producer.disconnect());
    await producer.connect();
    for (const [value, end] of [
      ['a', 'commit'],
      ['aborted', 'abort'],
      ['b', 'commit'],
    ]) {
      const transaction = await producer.transaction();
      await transaction.send({
        topic: topicPrefix + topic,
        messages: [{ value, headers: { twice: ['first', 'last'] } }],
      });
      await transaction[end]();
    }
    const seen = recordTopic(bus, topic, cleanup, 'readers');
    await eventually(() => expect(seen.map(({ value }) => String(value))).toEqual(['a', 'b']));
    expect(seen[0].headers).toEqual({ twice: 'last' });

    // The gates wait for a group's offset, so it must also pass a fetch that holds no record.
    const aborted = await producer.transaction();
    await aborted.send({ topic: topicPrefix + topic, messages: [{ value: 'aborted' }] });
    await aborted.abort();
    await eventually(async () =>
      expect(await bus.getBacklog('readers', topic)).toEqual([{ partition: 0, position: 8, end: 8 }]),
    );
  });

  it('delivers a compressed backlog in slices, and commits each', async () => {
    const { bus, settings } = await open({ KAFKA_PARTITIONS: '1' });
    const producer = client().producer();
    cleanup.add(() => producer.disconnect());
    await producer.connect();
    const messages = Array(12_000).fill({ value: 'x' });
    await producer.send({
      topic: settings.kafka.topicPrefix + topic,
      messages,
      compression: kafkajs.CompressionTypes.GZIP,
    });

    const slices = [];
    const subscription = bus.subscribe('readers', topic, async (records) => {
      if (slices.push([Number(records[0].offset), records.length]) === 2) throw new TypeError('The consumer crashes');
    });
    cleanup.add(() => subscription.close());
    await eventually(() =>
      expect(slices).toEqual([
        [0, 5_000],
        [5_000, 5_000],
        [5_000, 5_000],
        [10_000, 2_000],
      ]),
    );
  });

  it('commits again after a failed commit, even if no more records come', async () => {
    const { bus } = await open({ KAFKA_PARTITIONS: '1' });
    // A broker answers this for a moment after it has become a group's coordinator.
    const commit = vi
      .spyOn(Broker.prototype, 'offsetCommit')
      .mockRejectedValueOnce(protocolErrors.createErrorFromCode(COORDINATOR_LOAD_IN_PROGRESS));
    cleanup.add(() => commit.mockRestore());
    await bus.publish(topic, [{ key: null, value: Buffer.from('hello') }]);
    const seen = recordTopic(bus, topic, cleanup, 'readers');
    await eventually(async () =>
      expect(await bus.getBacklog('readers', topic)).toEqual([{ partition: 0, position: 1, end: 1 }]),
    );
    expect(seen).toHaveLength(1);
  });

  it('replaces a consumer whose commits keep failing, even if no more records come', async () => {
    const { bus } = await open({ KAFKA_PARTITIONS: '1' });
    // After a change of coordinator, a consumer can heartbeat to the new one and still commit to the old one.
    const { offsetCommit } = Broker.prototype;
    let firstMemberId;
    const commit = vi.spyOn(Broker.prototype, 'offsetCommit').mockImplementation(function (request) {
      firstMemberId ??= request.memberId;
      if (request.memberId !== firstMemberId) return offsetCommit.call(this, request);
      return Promise.reject(new Error('Broker 2 not found in the cached metadata'));
    });
    cleanup.add(() => commit.mockRestore());
    await bus.publish(topic, [{ key: null, value: Buffer.from('hello') }]);
    recordTopic(bus, topic, cleanup, 'readers');
    await eventually(async () =>
      expect(await bus.getBacklog('readers', topic)).toEqual([{ partition: 0, position: 1, end: 1 }]),
    );
  });

  it('sets no timer on an idle connection', async () => {
    await open();
    const queue = new RequestQueue({ logger: { debug: () => undefined } });
    queue.checkPendingRequests();
    const timer = queue.throttleCheckTimeoutId;
    queue.destroy();
    expect(timer).toBeNull();
  });
});
