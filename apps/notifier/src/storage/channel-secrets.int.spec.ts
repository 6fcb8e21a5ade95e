import { randomUUID } from 'node:crypto';
import { DocumentStore, ensureTables, StoreSecrets } from '@crowsnest/dynamo';
import { Keyring } from '@crowsnest/encryption';
import { channelListSchema, NotifierEntities, notifierKeys } from '@crowsnest/entities';
import { AuditLog, Clock } from '@crowsnest/platform';
import { randomSecret } from '@crowsnest/settings';
import { Cleanup, injectFault, loseResponse, openTestHost } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { ChannelsStore } from './channels.store';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const [oldKey, newKey] = [randomSecret(), randomSecret()];
let audit, dynamo, entities, documents, channels;

const openStore = (...keys) => new ChannelsStore(dynamo, entities, new Keyring(keys), audit);
const openSecrets = (...keys) => new StoreSecrets(dynamo, [entities.spec], new Keyring(keys));
const readStored = () => documents.get(notifierKeys.channels);
const createChannel = (name) => ({
  id: randomUUID(),
  name,
  kind: 'webhook',
  events: ['broke'],
  repos: null,
  teams: null,
  remindAfter: '24h',
  isEnabled: true,
  createdAt: '2026-01-01T00:00:00.000Z',
  url: `https://hooks.example/${randomSecret()}`,
  secret: `whsec_${randomSecret()}`,
});

async function expectEncrypted(key, expected) {
  expect(await openStore(key).list()).toEqual(expected);
  expect((await readStored()).json).not.toMatch(/hooks\.example|whsec_/);
}

beforeEach(async () => {
  const host = await openTestHost(cleanup);
  dynamo = host.dynamo;
  entities = new NotifierEntities(dynamo);
  audit = new AuditLog('notifier', new Clock(), { ...host, table: entities.table });
  await ensureTables(dynamo, [entities.spec], true);
  documents = new DocumentStore(dynamo, entities.table, channelListSchema);
  channels = await openStore().change(() => [createChannel('first'), createChannel('second')]);
});

describe("the channels' secrets", () => {
  it('are stored as before without a key', async () => {
    expect(await openSecrets().reencrypt()).toBe(0);
    expect(await readStored()).toMatchObject({ value: channels, version: 1 });
  });

  it('are converted once by replicas that start together', async () => {
    for (const keys of [[oldKey], [newKey, oldKey]]) {
      const counts = await Promise.all([1, 2, 3].map(() => openSecrets(...keys).reencrypt()));
      expect(counts.sort()).toEqual([0, 0, 1]);
      await expectEncrypted(keys[0], channels);
    }
    await openSecrets(newKey).assertReadable();
  });

  it('are converted by only one of two replicas that start with different keys', async () => {
    const results = await Promise.allSettled([openSecrets(oldKey).reencrypt(), openSecrets(newKey).reencrypt()]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    const winner = results[0].status === 'fulfilled' ? oldKey : newKey;
    await openSecrets(winner).assertReadable();
    await expectEncrypted(winner, channels);
  });

  it('keep an edit that is made during their conversion', async () => {
    const added = createChannel('added');
    let hasEdited = false;
    injectFault(dynamo, 'TransactWriteItems', 2, async (input, send) => {
      if (input.TransactItems[0].Put.Item.PK === notifierKeys.channels.PK) {
        await openStore().change((before) => [...before, added]);
        hasEdited = true;
      }
      return send(input);
    });
    await openSecrets(newKey).reencrypt();
    expect(hasEdited).toBe(true);
    await expectEncrypted(newKey, [...channels, added]);
  });

  it('need both keys after a rotation that was interrupted, and are converted by the next start', async () => {
    await openSecrets(oldKey).reencrypt();
    injectFault(dynamo, 'TransactWriteItems', 1, loseResponse);
    await expect(openSecrets(newKey, oldKey).reencrypt()).rejects.toThrow('socket hang up');
    await expect(openSecrets(newKey).assertReadable()).rejects.toThrow(new Keyring([oldKey]).currentKeyId);
    expect(await openSecrets(newKey, oldKey).reencrypt()).toBe(1);
    await expectEncrypted(newKey, channels);
  });

  it('are an outage to a running replica that lacks the key, and it cannot overwrite them', async () => {
    await openSecrets(newKey).reencrypt();
    await expect(openStore().list()).rejects.toMatchObject({ name: 'UnavailableError' });
    await expect(openStore(oldKey).change(() => [])).rejects.toMatchObject({ name: 'UnavailableError' });
    await expectEncrypted(newKey, channels);
  });

  it('cannot be moved to another channel, which alone is then discarded', async () => {
    await openSecrets(newKey).reencrypt();
    const [first, second] = (await readStored()).value;
    await documents.commit(documents.put(notifierKeys.channels, [first, { ...second, url: first.url }]));
    await expect(openSecrets(newKey).assertReadable()).rejects.toThrow(/copied from another place/);
    expect(await openSecrets(newKey).findUnreadable()).toEqual(['channel second']);
    await openSecrets(newKey).discardUnreadable();
    await expectEncrypted(newKey, channels.slice(0, 1));
  });

  it('are refused before any write if they would not fit in their item once encrypted', async () => {
    const large = [{ ...channels[0], url: `https://hooks.example/${'%20'.repeat(110_000)}` }];
    await expect(openStore(newKey).change(() => large)).rejects.toMatchObject({ code: 'limit-reached' });
    await openStore().change(() => large);
    await expect(openSecrets(newKey).assertReadable()).rejects.toThrow(/remove or shorten a channel/);
  });
});
