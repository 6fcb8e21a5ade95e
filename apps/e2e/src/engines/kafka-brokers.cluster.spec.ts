import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { getLag } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import {
  Cleanup,
  createTempFolder,
  engineEnvironment,
  eventually,
  openTestHost,
  recordTopic,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import kafkajs from 'kafkajs';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
const topic = TOPICS.workflowEvents;
const [cleanup, clusterCleanup] = [new Cleanup(), new Cleanup()];
afterEach(() => cleanup.run());
afterAll(() => clusterCleanup.run());

// These brokers are local processes even where the other engines are containers.
const describeWithJava = spawnSync('java', ['-version']).status === 0 ? describe : describe.skip;

describeWithJava('on three Kafka brokers that create any topic that a client asks about', () => {
  let cluster;
  let kafka;

  beforeAll(async () => {
    const { startThreeBrokers } = await import(join(process.cwd(), 'tools/cluster/kafka-processes.js'));
    const [folder, stops] = [createTempFolder(clusterCleanup), []];
    clusterCleanup.add(() => Promise.all(stops.map((stop) => stop())));
    cluster = await startThreeBrokers(folder, stops, {
      'auto.create.topics.enable': true,
      'default.replication.factor': 2,
      'min.insync.replicas': 1,
      'auto.leader.rebalance.enable': false,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': true,
      // Otherwise the authorizer would refuse the controllers until it has started, for which it needs them.
      'super.users': 'User:controller',
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:SASL_PLAINTEXT',
      'sasl.mechanism.controller.protocol': 'PLAIN',
      'listener.name.controller.sasl.enabled.mechanisms': 'PLAIN',
      'listener.name.controller.plain.sasl.jaas.config':
        'org.apache.kafka.common.security.plain.PlainLoginModule required username="controller" password="test" user_controller="test";',
    });
    kafka = new kafkajs.Kafka({
      brokers: cluster.broker.split(','),
      logLevel: kafkajs.logLevel.NOTHING,
      retry: { retries: 1 },
    });
    await waitForBrokers(3);
  });

  const open = (settings) =>
    openTestHost(cleanup, { ...engineEnvironment(), KAFKA_BROKERS: cluster.broker, ...settings });
  const toMessages = (keys) => keys.map((key) => ({ key, value: Buffer.from(key) }));
  const createKeys = (name) => Array.from({ length: 60 }, (_, number) => `${name} ${number}`);

  async function withAdmin(request) {
    const admin = kafka.admin();
    try {
      await admin.connect();
      return await request(admin);
    } finally {
      await admin.disconnect();
    }
  }

  const getPartitions = async (name) =>
    (await withAdmin((admin) => admin.fetchTopicMetadata({ topics: [name] }))).topics[0].partitions;
  const waitForBrokers = (count) =>
    eventually(async () => expect((await withAdmin((admin) => admin.describeCluster())).brokers).toHaveLength(count));

  /** The broker is started again when the test ends. */
  async function killBroker(id) {
    const broker = cluster.processes[id - 1];
    await broker.stop();
    cleanup.add(async () => {
      await broker.start();
      await eventually(async () =>
        expect((await getPartitions('__consumer_offsets')).filter(({ isr }) => isr.length < 3)).toEqual([]),
      );
    });
  }

  /** The number of replicas of each partition, for each of Crowsnest's topics. */
  function countReplicas({ kafka: { topicPrefix } }) {
    const count = async (name) => (await getPartitions(topicPrefix + name)).map(({ replicas }) => replicas.length);
    return eventually(() => Promise.all(Object.values(TOPICS).map(count)));
  }
  const forEachTopic = (value) => Object.values(TOPICS).map(() => value);

  /** Denies one operation on a resource until the test ends, and waits until `request` is refused. */
  async function deny(resourceType, resourceName, operation, request) {
    const rule = {
      resourceType,
      resourceName,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: 'User:*',
      host: '*',
    };
    const denial = { ...rule, operation, permissionType: AclPermissionTypes.DENY };
    const acl = [{ ...rule, operation: AclOperationTypes.ALL, permissionType: AclPermissionTypes.ALLOW }, denial];
    await withAdmin((admin) => admin.createAcls({ acl }));
    cleanup.add(() => withAdmin((admin) => admin.deleteAcls({ filters: [denial] })));
    await eventually(() => expect(withAdmin(request)).rejects.toThrow(/authoriz/i));
  }

  it.each([
    ["the brokers' default replication factor", {}, 2],
    ['the replication factor of the settings', { KAFKA_REPLICATION_FACTOR: '1' }, 1],
  ])('creates its topics itself, with %s', async (_, environment, replicas) => {
    const { settings } = await open({ KAFKA_PARTITIONS: '2', ...environment });
    expect(await countReplicas(settings)).toEqual(forEachTopic([replicas, replicas]));
  });

  it('loses no acknowledged message when partitions get other leaders', async () => {
    const { bus, settings } = await open({ KAFKA_PARTITIONS: '3', KAFKA_REPLICATION_FACTOR: '3' });
    const name = settings.kafka.topicPrefix + topic;
    const [before, after] = [createKeys('before'), createKeys('after')];
    await eventually(() => bus.publish(topic, toMessages(before)));

    // The producer still takes the old leader for the leader, while the other two brokers accept their share at once.
    const [{ partitionId: partition, leader: oldLeader, replicas }] = await getPartitions(name);
    const partitionAssignment = [{ partition, replicas: replicas.filter((id) => id !== oldLeader) }];
    await withAdmin((admin) => admin.alterPartitionReassignments({ topics: [{ topic: name, partitionAssignment }] }));
    await eventually(async () =>
      expect((await getPartitions(name)).filter(({ leader }) => leader === oldLeader)).toEqual([]),
    );
    await eventually(() => bus.publish(topic, toMessages(after)));

    const keys = new Set();
    const ranges = await eventually(() => bus.getBacklog('readers', topic));
    await bus.readRanges(topic, ranges, async (records) => records.forEach(({ key }) => keys.add(key)));
    expect([...before, ...after].filter((key) => !keys.has(key))).toEqual([]);
  });

  it('starts without the optional topics that it may not see', async () => {
    const { KAFKA_TOPIC_PREFIX } = engineEnvironment();
    const topics = [KAFKA_TOPIC_PREFIX + TOPICS.policyEvents];
    await deny(AclResourceTypes.TOPIC, topics[0], AclOperationTypes.ALL, (admin) =>
      admin.fetchTopicMetadata({ topics }),
    );
    await deny(AclResourceTypes.CLUSTER, 'kafka-cluster', AclOperationTypes.CREATE, (admin) =>
      admin
        .createTopics({ topics: [{ topic: topics[0] }], validateOnly: true, waitForLeaders: false })
        .catch(({ errors }) => Promise.reject(errors[0])),
    );
    const { bus } = await open({ KAFKA_TOPIC_PREFIX, KAFKA_PARTITIONS: '1' });
    await eventually(() => bus.publish(topic, toMessages(['hello'])));
    await eventually(() =>
      expect(bus.publish(TOPICS.policyEvents, toMessages(['hello']))).rejects.toThrow(/has no topic/),
    );
  });

  it("creates a replica on each broker if it may not read the brokers' settings", async () => {
    const resources = [{ type: kafkajs.ConfigResourceTypes.BROKER, name: '1' }];
    await deny(AclResourceTypes.CLUSTER, 'kafka-cluster', AclOperationTypes.DESCRIBE_CONFIGS, (admin) =>
      admin.describeConfigs({ resources, includeSynonyms: false }),
    );
    const { settings } = await open({ KAFKA_PARTITIONS: '1' });
    expect(await countReplicas(settings)).toEqual(forEachTopic([3]));
  });

  it('rejoins as the same member when its coordinator dies, so that the group does not wait for the old one', async () => {
    const { bus } = await open({ KAFKA_TOPIC_PREFIX: 'failover.', KAFKA_PARTITIONS: '3' });
    // These names hash to all six partitions of the offsets topic, so every broker coordinates some of them.
    const groups = [0, 1, 2, 3, 9, 13].map((number) => `readers-${number}`);
    const seen = groups.map((group) => recordTopic(bus, topic, cleanup, group));
    const publishAndGetMembers = async (name) => {
      const keys = createKeys(name);
      await eventually(() => bus.publish(topic, toMessages(keys)));
      for (const records of seen)
        await eventually(() => expect(records.map(({ key }) => key)).toEqual(expect.arrayContaining(keys)));
      const ids = groups.map((group) => `failover.${group}.${topic}`);
      const described = await eventually(() => withAdmin((admin) => admin.describeGroups(ids)));
      return described.groups.flatMap(({ members }) => members.map(({ memberId }) => memberId));
    };
    const before = await publishAndGetMembers('before');
    await killBroker(1);
    expect((await publishAndGetMembers('after')).filter((id) => before.includes(id))).not.toEqual([]);
  });

  it("works while a broker is down and someone else's topic is offline", async () => {
    const replicaAssignment = [{ partition: 0, replicas: [3] }];
    await withAdmin((admin) =>
      admin.createTopics({ topics: [{ topic: 'theirs', replicaAssignment }], waitForLeaders: false }),
    );
    const running = await open({ KAFKA_PARTITIONS: '3' });
    const seen = recordTopic(running.bus, topic, cleanup);
    await eventually(() => running.bus.publish(topic, toMessages(createKeys('before'))));
    await eventually(() => expect(new Set(seen.map(({ key }) => key)).size).toBe(60));

    await killBroker(3);
    await eventually(() => expect(getPartitions('theirs')).rejects.toThrow(/no leader/));

    await eventually(async () => expect(await running.bus.isReady()).toBe(true));
    await eventually(() => running.bus.publish(topic, toMessages(createKeys('after'))));
    await eventually(() => expect(new Set(seen.map(({ key }) => key)).size).toBe(120));

    // This one also has to create its topics.
    const { bus } = await open({ KAFKA_PARTITIONS: '1' });
    await eventually(() => bus.publish(topic, toMessages(['hello'])));
    await eventually(async () => expect(await getLag(bus, 'readers', topic)).toBeGreaterThan(0));
    expect(await eventually(() => bus.hasActiveMembers('readers', topic))).toBe(false);
    const seenByNew = recordTopic(bus, topic, cleanup);
    await eventually(() => expect(seenByNew[0]?.key).toBe('hello'));
  });
});
