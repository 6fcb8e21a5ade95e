import { randomUUID } from 'node:crypto';
import type { Bus, BusRecord } from '@crowsnest/bus';
import type { Topic } from '@crowsnest/contracts';
import { createLogger, openEngines, type Cleanup, type ServiceHost } from '@crowsnest/platform';
import { readSettings, type Environment } from '@crowsnest/settings';
import { engineEnvironment, NO_GITHUB } from './cluster';
import { createTempFolder } from './temp-folder';

/** Fresh engines in this process: embedded, or under `test:cluster` the real ones. */
export async function openTestHost(
  cleanup: Cleanup,
  environment: Environment = engineEnvironment(),
): Promise<ServiceHost> {
  // So that nothing finds a developer's own credentials, or their proxy.
  Object.assign(process.env, { AWS_ACCESS_KEY_ID: 'test', AWS_SECRET_ACCESS_KEY: 'test', no_proxy: '*' });
  delete process.env.AWS_PROFILE;

  const settings = readSettings({
    PORT: '0',
    GITHUB_API_URL: NO_GITHUB,
    CROWSNEST_DATA_DIR: createTempFolder(cleanup),
    ...environment,
  });
  const logger = createLogger(process.env.TEST_LOG_LEVEL ?? 'silent');
  return { ...(await openEngines(settings, logger, cleanup)), settings, logger, cleanup, internalSecret: 'test' };
}

/** Returns a list that fills with the topic's records, from its oldest. */
export function recordTopic(bus: Bus, topic: Topic, cleanup: Cleanup, group: string = randomUUID()): BusRecord[] {
  const seen: BusRecord[] = [];
  const subscription = bus.subscribe(group, topic, (records) => Promise.resolve(void seen.push(...records)));
  cleanup.add(() => subscription.close());
  return seen;
}

export function parseRecords<T>(records: readonly BusRecord[]): T[] {
  return records.map(({ value }) => JSON.parse(String(value)) as T);
}
