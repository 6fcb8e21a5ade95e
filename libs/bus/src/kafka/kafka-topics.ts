import { TOPICS } from '@crowsnest/contracts';
import type { KafkaSettings } from '@crowsnest/settings';
import type { Admin, ITopicConfig } from 'kafkajs';

const BROKER_DEFAULT = -1;

export async function createMissingTopics(admin: Admin, settings: KafkaSettings): Promise<void> {
  const existing = new Set(await admin.listTopics());
  const topics = Object.values(TOPICS)
    .map((topic) => settings.topicPrefix + topic)
    .filter((topic) => !existing.has(topic))
    .map((topic): ITopicConfig => ({
      topic,
      numPartitions: settings.partitions,
      replicationFactor: settings.replicationFactor ?? BROKER_DEFAULT,
    }));
  // A topic that another service has just made is no error. Producers and consumers wait for leaders themselves.
  if (topics.length > 0) await admin.createTopics({ topics, waitForLeaders: false });
}

/** Refusals that waiting will not cure. */
export function isLastingRefusal(cause: string): boolean {
  return /SASL|authenticat|authoriz|certificate|altnames|SSL routines|PEM|replication|number of partitions/i.test(
    cause,
  );
}
