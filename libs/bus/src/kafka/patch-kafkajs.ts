import { createRequire } from 'node:module';
import { errorName } from '@crowsnest/utils';
import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';

interface RequestQueue {
  pending: unknown[];
  throttledUntil: number;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

type MetadataProtocol = (options: { topics: string[]; allowAutoTopicCreation: boolean }) => {
  request: { encode: () => Promise<unknown> };
};

interface Encoder {
  writeInt32(value: number): Encoder;
  writeBoolean(value: boolean): Encoder;
}

interface Cluster {
  brokerPool: {
    metadata: unknown;
    findConnectedBroker(): Promise<{ metadata(topics: string[]): Promise<unknown> }>;
  };
  retrier(attempt: (bail: (error: unknown) => void) => Promise<unknown>): Promise<unknown>;
  refreshMetadata(): Promise<void>;
  metadata: (this: Cluster, options?: { topics?: string[] }) => Promise<unknown>;
}

interface ConsumerGroup {
  /** `committedOffsetsByGroup` is the one object that all consumers of a client share. */
  cluster: { committedOffsetsByGroup: object };
  memberId: string | null;
  joinAndSync: (this: ConsumerGroup) => Promise<void>;
  leave: (this: ConsumerGroup) => Promise<void>;
}

interface Runner {
  running: boolean;
  fetch: (this: Runner, nodeId: string) => Promise<unknown>;
}

const require = createRequire(import.meta.url);

/** kafkajs has had no release since 2.2.4, so its known bugs are patched here, once per process. */
export function patchKafkajs(): void {
  registerCodecs();
  stopBusyLoop();
  askOnlyAboutNamedTopics();
  readMetadataWithoutCaching();
  keepMemberIds();
  shareConcurrentJoins();
  endFetchLoopsAfterStop();
}

/** Only gzip is built in, and one batch in another codec would stop a consumer permanently. */
function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  const Lz4 = require('@2l/kafkajs-lz4') as new () => { codec: () => unknown };
  codecs[types.Snappy] = require('kafkajs-snappy') as () => unknown;
  codecs[types.LZ4] = new Lz4().codec;
  codecs[types.ZSTD] = () => ({ decompress: (bytes: Buffer): Buffer => Buffer.from(decompressZstd(bytes)) });
}

/** An idle connection re-arms a negative timeout, and so wakes every millisecond (kafkajs issue 1704). */
function stopBusyLoop(): void {
  const { prototype } = require('kafkajs/src/network/requestQueue') as { prototype: RequestQueue };
  const schedule = prototype.scheduleCheckPendingRequests;
  prototype.scheduleCheckPendingRequests = function (): void {
    if (this.pending.length > 0 || this.throttledUntil > Date.now()) schedule.call(this);
  };
}

/**
 * A client that has named no topic yet asks about all of them, as in `createTopics` and `describeCluster`, and fails if
 * any topic on the cluster is offline. Its admin client also lets the broker create each topic that it asks about, with
 * the broker's number of partitions. After this patch, an empty list means no topics, and asking creates none.
 */
function askOnlyAboutNamedTopics(): void {
  const Encoder = require('kafkajs/src/protocol/encoder') as new () => Encoder;
  const definition = require('kafkajs/src/protocol/requests/metadata') as {
    protocol: (options: { version: number }) => MetadataProtocol;
  };
  const { protocol } = definition;
  definition.protocol =
    ({ version }) =>
    ({ topics }) => {
      const exchange = protocol({ version })({ topics, allowAutoTopicCreation: false });
      if (topics.length === 0) {
        const noTopics = new Encoder().writeInt32(0);
        // Version 4 added the flag that allows creating topics.
        if (version >= 4) noTopics.writeBoolean(false);
        exchange.request.encode = () => Promise.resolve(noTopics);
      }
      return exchange;
    };
}

/**
 * `fetchTopicMetadata` and `describeCluster` replace the client's cached metadata, so a concurrent request for another
 * topic's offsets would find no partitions. They also pick a random broker, even a dead one, and hide its errors.
 */
function readMetadataWithoutCaching(): void {
  const { prototype } = require('kafkajs/src/cluster') as { prototype: Cluster };
  prototype.metadata = function ({ topics = [] } = {}): Promise<unknown> {
    return this.retrier(async (bail) => {
      try {
        if (!this.brokerPool.metadata) await this.refreshMetadata();
        return await (await this.brokerPool.findConnectedBroker()).metadata(topics);
      } catch (error) {
        const isLeaderless = (error as { type?: string }).type === 'LEADER_NOT_AVAILABLE';
        if (isLeaderless || errorName(error) === 'KafkaJSConnectionClosedError') throw error;
        return bail(error);
      }
    });
  };
}

/**
 * A consumer crashes when its group's coordinator dies, and cannot leave the group. The new coordinator would wait a
 * whole session for it. So the client's next consumer takes its place, under the same member id. If that id has
 * expired, kafkajs gets a new one. A client must therefore have only one consumer at a time.
 */
function keepMemberIds(): void {
  const { prototype } = require('kafkajs/src/consumer/consumerGroup') as { prototype: ConsumerGroup };
  const { joinAndSync, leave } = prototype;
  const memberIds = new WeakMap<object, string | null>();
  const started = new WeakSet<ConsumerGroup>();
  prototype.joinAndSync = async function (): Promise<void> {
    const client = this.cluster.committedOffsetsByGroup;
    if (!started.has(this)) this.memberId = memberIds.get(client) ?? null;
    started.add(this);
    await joinAndSync.call(this).finally(() => memberIds.set(client, this.memberId));
  };
  prototype.leave = async function (): Promise<void> {
    await leave.call(this);
    memberIds.delete(this.cluster.committedOffsetsByGroup);
  };
}

/**
 * A consumer has a fetch loop for each broker, and each rejoins the group when a leader moves. Overlapping joins can
 * leave the consumer with a mix of the old and the new coordinator.
 */
function shareConcurrentJoins(): void {
  const { prototype } = require('kafkajs/src/consumer/consumerGroup') as { prototype: ConsumerGroup };
  const { joinAndSync } = prototype;
  const joins = new WeakMap<ConsumerGroup, Promise<void>>();
  prototype.joinAndSync = function (): Promise<void> {
    const joining = joins.get(this) ?? joinAndSync.call(this).finally(() => joins.delete(this));
    joins.set(this, joining);
    return joining;
  };
}

/**
 * kafkajs starts new fetch loops when the set of brokers changes, even if the consumer is stopping. A stopped consumer's
 * fetch returns at once, so those loops would block the event loop forever. An error ends them.
 */
function endFetchLoopsAfterStop(): void {
  const { prototype } = require('kafkajs/src/consumer/runner') as { prototype: Runner };
  const { fetch } = prototype;
  prototype.fetch = function (nodeId): Promise<unknown> {
    return this.running ? fetch.call(this, nodeId) : Promise.reject(new Error('The consumer has stopped'));
  };
}
