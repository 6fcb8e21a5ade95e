import { OPTIONAL_TOPICS, TOPICS, type Topic } from '@crowsnest/contracts';
import type { KafkaSettings } from '@crowsnest/settings';
import { partition } from 'es-toolkit';
import type { Admin, ITopicConfig } from 'kafkajs';
import pRetry from 'p-retry';
import { innermostError, rootCause } from './kafka-errors';
import { findReplicationFactor } from './replication-factor';

/** A broker gives the second answer whether or not the topic exists. */
const MISSING_TOPIC_ERRORS = ['UNKNOWN_TOPIC_OR_PARTITION', 'TOPIC_AUTHORIZATION_FAILED'];
const LEADER_RETRIES = { retries: 9, minTimeout: 10, maxTimeout: 400, randomize: true };

/** Returns the optional topics that are missing, and that this client is not allowed to create. */
export async function createMissingTopics(
  admin: Admin,
  settings: KafkaSettings,
  knownToBeRefused: ReadonlySet<Topic>,
): Promise<Set<Topic>> {
  const missing = await findMissingTopics(admin, settings);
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

/** Asks by name, because a list of all topics fails if anyone's topic is offline. */
async function findMissingTopics(admin: Admin, { topicPrefix }: KafkaSettings): Promise<Topic[]> {
  const allExist = async (topics: readonly Topic[]): Promise<boolean> => {
    try {
      await admin.fetchTopicMetadata({ topics: topics.map((topic) => topicPrefix + topic) });
      return true;
    } catch (error) {
      if (MISSING_TOPIC_ERRORS.includes((innermostError(error) as { type?: string }).type ?? '')) return false;
      throw error;
    }
  };
  const topics = Object.values(TOPICS);
  if (await allExist(topics)) return [];
  // The error does not say which topic is missing.
  const exists = await Promise.all(topics.map((topic) => allExist([topic])));
  return topics.filter((_, index) => !exists[index]);
}

async function createTopics(admin: Admin, settings: KafkaSettings, names: readonly Topic[]): Promise<void> {
  if (names.length === 0) return;
  const replicationFactor = settings.replicationFactor ?? (await findReplicationFactor(admin));
  const topics = names.map((name): ITopicConfig => ({
    topic: settings.topicPrefix + name,
    numPartitions: settings.partitions,
    replicationFactor,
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
