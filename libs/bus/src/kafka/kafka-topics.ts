import { OPTIONAL_TOPICS, TOPICS, type Topic } from '@crowsnest/contracts';
import type { KafkaSettings } from '@crowsnest/settings';
import { partition } from 'es-toolkit';
import type { Admin, ITopicConfig } from 'kafkajs';
import pRetry from 'p-retry';
import { rootCause } from './kafka-client';

const BROKER_DEFAULT = -1;
const LEADER_RETRIES = { retries: 9, minTimeout: 10, maxTimeout: 400, randomize: true };

/** Returns the optional topics that are missing, and that this client is not allowed to create. */
export async function createMissingTopics(
  admin: Admin,
  settings: KafkaSettings,
  knownToBeRefused: ReadonlySet<Topic>,
): Promise<Set<Topic>> {
  const existing = new Set(await admin.listTopics());
  const missing = Object.values(TOPICS).filter((topic) => !existing.has(settings.topicPrefix + topic));
  const [optional, required] = partition(missing, (topic) => OPTIONAL_TOPICS.has(topic));
  await createTopics(admin, settings, required);
  if (optional.every((topic) => knownToBeRefused.has(topic))) return new Set(optional);
  try {
    await createTopics(admin, settings, optional);
    return new Set();
  } catch (error) {
    if (!/authoriz|policy/i.test(rootCause(error))) throw error;
    return new Set(optional);
  }
}

async function createTopics(admin: Admin, settings: KafkaSettings, names: readonly Topic[]): Promise<void> {
  if (names.length === 0) return;
  const topics = names.map((name): ITopicConfig => ({
    topic: settings.topicPrefix + name,
    numPartitions: settings.partitions,
    replicationFactor: settings.replicationFactor ?? BROKER_DEFAULT,
  }));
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
