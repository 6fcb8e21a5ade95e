import { TOPICS } from '@crowsnest/contracts';
import type { KafkaSettings } from '@crowsnest/settings';
import type { Admin, ITopicConfig } from 'kafkajs';
import pRetry from 'p-retry';

const BROKER_DEFAULT = -1;
const LEADER_RETRIES = { retries: 9, minTimeout: 10, maxTimeout: 400, randomize: true };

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
  if (topics.length === 0) return;
  // This also succeeds if another service has just created a topic.
  await admin.createTopics({ topics, waitForLeaders: false });
  for (const { topic } of topics) await waitForLeaders(admin, topic);
}

/**
 * Waits briefly until every partition of a new topic has a leader. Otherwise the first send would be repeated for all
 * partitions, which is safe but produces duplicates.
 */
async function waitForLeaders(admin: Admin, topic: string): Promise<void> {
  await pRetry(() => admin.fetchTopicOffsets(topic), LEADER_RETRIES).catch(() => undefined);
}

/** Whether a failure is caused by the settings, so that retrying will not help. */
export function isConfigurationError(cause: string): boolean {
  return /SASL|authenticat|authoriz|certificate|altnames|SSL routines|PEM|replication|number of partitions/i.test(
    cause,
  );
}
