import { TOPICS } from '@crowsnest/contracts';
import { backoffMs, sleep } from '@crowsnest/utils';
import type { KafkaSettings } from '@crowsnest/settings';
import type { Admin, ITopicConfig } from 'kafkajs';

const BROKER_DEFAULT = -1;
const MAX_WAITS = 10;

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
  // A topic that another service has just made is no error.
  await admin.createTopics({ topics, waitForLeaders: false });
  for (const { topic } of topics) await waitForLeaders(admin, topic);
}

/** A send that only some partitions take is repeated for all. That is safe, but need not happen at every first start. */
async function waitForLeaders(admin: Admin, topic: string): Promise<void> {
  for (let tries = 1; tries <= MAX_WAITS; tries++) {
    if (await admin.fetchTopicOffsets(topic).catch(() => false)) return;
    await sleep(backoffMs(tries, 20, 500));
  }
}

/** Refusals that waiting will not cure. */
export function isConfigurationError(cause: string): boolean {
  return /SASL|authenticat|authoriz|certificate|altnames|SSL routines|PEM|replication|number of partitions/i.test(
    cause,
  );
}
