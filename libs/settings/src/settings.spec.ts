import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { applyEnvFile, readSettings } from '.';

let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'crowsnest-test-'))));
afterEach(() => rmSync(folder, { recursive: true }));

describe('readSettings', () => {
  it('needs nothing, and then uses the embedded engines on loopback', () => {
    expect(readSettings({ PORT: '', KAFKA_BROKERS: ' ' })).toMatchObject({
      host: '127.0.0.1',
      port: 8080,
      dataDir: join(homedir(), '.crowsnest'),
      kafka: undefined,
      dynamo: { remote: undefined, tablePrefix: '', createTables: true },
    });
  });

  it('reads lists, flags and words as people type them', () => {
    const settings = readSettings({
      KAFKA_BROKERS: 'a:9092, b:9092,',
      KAFKA_TLS: 'Yes',
      KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512',
      KAFKA_SASL_USERNAME: 'user',
      KAFKA_SASL_PASSWORD: 'word',
      CROWSNEST_PUBLIC_URL: 'https://nest.example/',
      DYNAMODB_REGION: 'eu-west-1',
      DYNAMODB_CREATE_TABLES: '0',
    });
    expect(settings).toMatchObject({
      kafka: { brokers: ['a:9092', 'b:9092'], tls: {}, sasl: { mechanism: 'scram-sha-512' } },
      publicUrl: 'https://nest.example',
      dynamo: { remote: { endpoint: undefined, region: 'eu-west-1' }, createTables: false },
    });
  });

  it('reports all errors at once, without their values', () => {
    const read = () => readSettings({ PORT: 'hunter2', KAFKA_BROKERS: 'kafka', KAFKA_SASL_USERNAME: 'user' });
    expect(read).toThrow(
      /KAFKA_BROKERS must be host:port.*PORT must be a whole number.*KAFKA_SASL_PASSWORD is required/s,
    );
    expect(read).not.toThrow(/hunter2/);
  });

  it.each(['true', 'proxy.internal', '10.0.0.0/33', '0.0.0.0/0', '::/0'])('rejects %s as a trusted proxy', (proxy) => {
    expect(() => readSettings({ CROWSNEST_TRUSTED_PROXIES: `::1,${proxy}` })).toThrow(/PROXIES must be IP addresses/);
  });

  it('requires real engines for a standalone service', () => {
    expect(() => readSettings({}, 'gateway')).toThrow(
      /KAFKA_BROKERS is required.*DYNAMODB_ENDPOINT or.*CROWSNEST_INTERNAL_SECRET.*CROWSNEST_TICKETS_URL/s,
    );
  });
});

describe('applyEnvFile', () => {
  it.each([
    ['plain', Buffer.from('PORT=9000\nHOST=::1\n')],
    ['from Notepad', Buffer.from('\ufeffPORT = "9000"\r\n\r\n# mine\r\nHOST=::1')],
    ['from PowerShell', Buffer.from('\ufeffPORT=9000\r\nHOST=::1\r\n', 'utf16le')],
    ['for a shell', Buffer.from("export PORT='9000' # not 8080\nexport HOST=::1\n")],
  ])('fills in only what is unset from a file that is %s', (_, bytes) => {
    const environment = { HOST: 'localhost', PORT: '' };
    writeFileSync(join(folder, '.env'), bytes);
    applyEnvFile(environment, join(folder, '.env'));
    expect(environment).toEqual({ HOST: 'localhost', PORT: '9000' });
  });
});
