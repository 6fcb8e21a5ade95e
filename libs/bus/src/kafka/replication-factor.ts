import kafkajs, { type Admin, type ConfigEntries } from 'kafkajs';

const BROKER_SETTING = 'default.replication.factor';
/** This is the only value that Confluent Cloud accepts. */
const USUAL_REPLICATION_FACTOR = 3;

/** Asks the cluster, because some services refuse -1 for "the broker's default" in the request that kafkajs sends. */
export async function findReplicationFactor(admin: Admin): Promise<number> {
  const { brokers } = await admin.describeCluster();
  const resources = brokers.slice(0, 1).map(({ nodeId }) => ({
    type: kafkajs.ConfigResourceTypes.BROKER,
    name: String(nodeId),
    configNames: [BROKER_SETTING],
  }));
  // Reading a broker's settings needs a permission of its own, and managed services may not offer it at all.
  const described = await admin.describeConfigs({ resources, includeSynonyms: false }).catch(() => undefined);
  const entry = described?.resources[0]?.configEntries.find(({ configName }) => configName === BROKER_SETTING);
  return chooseReplicationFactor(entry, brokers.length);
}

/**
 * Kafka's built-in default of 1 is ignored. A broker also reports it when the real default is set on separate
 * controllers, and topics with one replica would then be lost with one disk.
 */
export function chooseReplicationFactor(
  entry: Pick<ConfigEntries, 'configValue' | 'isDefault'> | undefined,
  brokerCount: number,
): number {
  const configured = entry && !entry.isDefault ? Number(entry.configValue) : 0;
  return configured >= 1 ? configured : Math.min(USUAL_REPLICATION_FACTOR, brokerCount);
}
