import { TOPICS } from '@crowsnest/contracts';
import type { KafkaSettings } from '@crowsnest/settings';
import { eventually, type EngineProcess } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import kafkajs from 'kafkajs';

/** Stops Kafka's brokers and starts them again. A broker is stopped only when all replicas are in sync. */
export class Brokers {
  private restarted: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly processes: readonly EngineProcess[],
    private readonly settings: KafkaSettings,
  ) {}

  /** Returns without waiting for the broker to be back, so that other faults can happen while it catches up. */
  async stopOne(index: number, signal: NodeJS.Signals, whileDown: () => Promise<unknown>): Promise<void> {
    const broker = this.processes[index % this.processes.length];
    if (!broker) throw new Error('There are no brokers');
    await this.waitUntilInSync();
    await broker.stop(signal);
    await whileDown();
    this.restarted = broker.start();
    // `waitUntilInSync` throws this error.
    this.restarted.catch(() => undefined);
  }

  async killAll(downMs: number): Promise<void> {
    await this.waitUntilInSync();
    await Promise.all(this.processes.map((broker) => broker.stop()));
    await sleep(downMs);
    await Promise.all(this.processes.map((broker) => broker.start()));
    await this.waitUntilInSync();
  }

  async waitUntilInSync(): Promise<void> {
    await this.restarted;
    const { brokers, topicPrefix } = this.settings;
    const names = ['__consumer_offsets', ...Object.values(TOPICS).map((topic) => topicPrefix + topic)];
    const kafka = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, retry: { retries: 2 } });
    await eventually(async () => {
      const admin = kafka.admin();
      try {
        await admin.connect();
        const { topics } = await admin.fetchTopicMetadata({ topics: names });
        const lagging = topics.find(({ partitions }) =>
          partitions.some(({ isr }) => isr.length < this.processes.length),
        );
        if (lagging) throw new Error(`${lagging.name} is not in sync on every broker`);
      } finally {
        await admin.disconnect();
      }
    });
  }
}
