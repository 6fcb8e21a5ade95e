import { describe, expect, it } from 'vitest';
import { chooseReplicationFactor } from './replication-factor';

describe('the replication factor of new topics', () => {
  it.each([
    ['what the broker is set to', { configValue: '5', isDefault: false }, 6, 5],
    ['1 if the broker is set to that', { configValue: '1', isDefault: false }, 3, 1],
    ['what the broker is set to while a broker is down', { configValue: '3', isDefault: false }, 2, 3],
    ["3 in place of Kafka's built-in default", { configValue: '1', isDefault: true }, 3, 3],
    ['3 if the value is hidden', { configValue: null, isDefault: false }, 12, 3],
    ['3 if the setting cannot be read', undefined, 12, 3],
    ['the number of brokers if there are fewer', undefined, 1, 1],
  ])('is %s', (_, entry, brokerCount, expected) => {
    expect(chooseReplicationFactor(entry, brokerCount)).toBe(expected);
  });
});
