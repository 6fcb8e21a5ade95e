import { describe, expect, it } from 'vitest';
import Runner from 'kafkajs/src/consumer/runner.js';
import { patchKafkajs } from './patch-kafkajs';

patchKafkajs();

describe('a kafkajs consumer', () => {
  it('ends fetch loops that start after it has stopped', async () => {
    const logger = { namespace: () => logger, debug: () => undefined };
    let rounds = 0;
    const getNodeIds = () => {
      if (++rounds > 1_000) throw new Error('The loops never end');
      return ['1', '2'];
    };
    const runner = new Runner({ logger, consumerGroup: { getNodeIds }, concurrency: 1 });
    await expect(runner.fetchManager.start()).rejects.toThrow('The consumer has stopped');
  });
});
