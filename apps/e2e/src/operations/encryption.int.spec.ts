import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { paginateScan } from '@aws-sdk/client-dynamodb';
import { hasTable } from '@crowsnest/dynamo';
import { Keyring } from '@crowsnest/encryption';
import { tablesByService } from '@crowsnest/entities';
import { randomSecret, SECRET_NAMES } from '@crowsnest/settings';
import {
  Api,
  Cleanup,
  createTempFolder,
  eventually,
  FakeReceiver,
  Installation,
  onCluster,
  openTestHost,
  waitUntilReady,
} from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Webhook } from 'standardwebhooks';
import { FORMATS_FOLDER } from './format-sample';

const cleanup = new Cleanup();
let file;
beforeEach(() => void (file = join(createTempFolder(cleanup), 'a backup.gz')));
afterEach(() => cleanup.run());

const [oldKey, newKey] = [randomSecret(), randomSecret()];
const withKeys = (...keys) => ({ CROWSNEST_ENCRYPTION_KEY: keys.join(', ') });
const getKeyId = (key) => new Keyring([key]).currentKeyId;
const getFolder = ({ home }) => join(home, '.crowsnest');
const readArchive = (path) => gunzipSync(readFileSync(path)).toString();
const findIn = (text, secrets) => secrets.filter((secret) => text.includes(secret));
const refusedFor = (key) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^The secrets in .* ${getKeyId(key)}, but CROWSNEST_ENCRYPTION_KEY .*\n$`)),
});

/** All of its secrets are generated, and so are stored in its data folder. */
const createInstallation = () =>
  new Installation(cleanup, { CROWSNEST_ADMIN_TOKEN: '', CROWSNEST_GITHUB_WEBHOOK_SECRET: '' });

async function succeeds(installation, args, settings) {
  const { code, stdout, stderr } = await installation.run(args, settings);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return stdout.trim();
}

async function start(installation, settings) {
  const { program, api } = await installation.up(settings);
  const admin = new Api(api.url, await succeeds(installation, ['secrets', 'show', 'admin-token'], settings));
  await waitUntilReady(admin);
  return { api: admin, stop: () => program.stop('SIGTERM') };
}

/** Returns the contents of every file in the data folder, by name. */
function readFiles(installation) {
  const folder = getFolder(installation);
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
}
const findInFiles = (installation, secrets) => findIn(Buffer.concat(Object.values(readFiles(installation))), secrets);
const hashFiles = (installation) =>
  Object.entries(readFiles(installation)).map(([name, bytes]) => [name, hash('sha1', bytes)]);

/** Returns every item of every table as JSON. The installation must be stopped. */
function readItems(installation) {
  return Cleanup.around(async (opened) => {
    const environment = { ...installation.environment, CROWSNEST_DATA_DIR: getFolder(installation) };
    const { dynamo } = await openTestHost(opened, environment);
    const items = [];
    for (const spec of Object.values(tablesByService(dynamo)).flat()) {
      if (!(await hasTable(dynamo, spec))) continue;
      for await (const { Items } of paginateScan({ client: dynamo.client }, { TableName: spec.table.getName() }))
        items.push(...Items);
    }
    return JSON.stringify(items);
  });
}

/** Adds a webhook channel, and a mail channel whose deliveries fail. Returns their secrets, and a check of the first. */
async function addChannels(api) {
  const receiver = await FakeReceiver.start(cleanup);
  const [path, password] = [randomSecret(), randomSecret()];
  const { body: webhook } = await api.post('/api/v1/channels', { kind: 'webhook', url: `${receiver.url}/${path}` });
  const smtpUrl = `smtp://mona:${password}@127.0.0.1:1?to=team@example.com`;
  const { body: mail } = await api.post('/api/v1/channels', { kind: 'email', url: smtpUrl });

  async function expectDelivery(running, repo) {
    await running.report({ repo, status: 'failure' });
    await eventually(async () => {
      const { url, body, headers } = receiver.messages.find(({ json }) => json.data.repo === repo);
      expect(url).toContain(path);
      expect(new Webhook(webhook.secret).verify(body, headers)).toMatchObject({ data: { repo } });
      expect((await running.get(`/api/v1/channels/${mail.id}`)).body.error).toEqual(expect.any(String));
    });
  }
  return { secrets: [path, password, webhook.secret.replace('whsec_', '')], expectDelivery };
}

describe('with an encryption key', () => {
  it('no secret is left in the data folder, a table or a backup, and rotation frees the old key', async () => {
    const source = createInstallation();
    const plain = await start(source);
    const channels = await addChannels(plain.api);
    await channels.expectDelivery(plain.api, 'acme/plain');
    const generated = SECRET_NAMES.map((name) => readFileSync(join(getFolder(source), name), 'utf8').trim());
    const secrets = [...channels.secrets, ...generated];
    await plain.stop();
    expect(findInFiles(source, secrets)).toEqual(onCluster ? generated : secrets);
    expect(findIn(await readItems(source), secrets)).toEqual(channels.secrets);

    // The store has not been converted yet.
    expect(await succeeds(source, ['backup', file], withKeys(oldKey))).toContain(getKeyId(oldKey));
    expect(findIn(readArchive(file), secrets)).toEqual([]);

    const encrypted = await start(source, withKeys(oldKey));
    await channels.expectDelivery(encrypted.api, 'acme/encrypted');
    const added = await addChannels(encrypted.api);
    secrets.push(...added.secrets);
    expect(await succeeds(source, ['tickets'], withKeys(oldKey))).toContain('acme/encrypted');
    expect(await source.run(['tickets'])).toMatchObject({ stderr: expect.stringContaining('KEY is not set') });
    const { url, token } = JSON.parse(readFiles(source)['running.json']);
    expect((await new Api(url, token).get('/api/v1/channels')).status).toBe(401);
    if (!onCluster) await succeeds(source, ['backup', file], withKeys(oldKey));
    expect(findIn((await encrypted.stop()).stderr, [...secrets, oldKey])).toEqual([]);
    expect(findInFiles(source, secrets)).toEqual([]);
    expect(findIn((await readItems(source)) + readArchive(file), secrets)).toEqual([]);

    const rotating = await start(source, withKeys(newKey, oldKey));
    expect((await rotating.stop()).stderr).toMatch(new RegExp(`${getKeyId(oldKey)}.*no longer needed`));
    const rotated = await start(source, withKeys(newKey));
    await channels.expectDelivery(rotated.api, 'acme/rotated');
    expect(await succeeds(source, ['secrets', 'show', 'admin-token'], withKeys(newKey))).toBe(generated[0]);
    await rotated.stop();

    const target = createInstallation();
    await succeeds(target, ['restore', file], withKeys(newKey, oldKey));
    expect(findInFiles(target, secrets)).toEqual([]);
    const restored = await start(target, withKeys(newKey));
    await channels.expectDelivery(restored.api, 'acme/restored');
    // A cluster reads its webhook secrets from settings, so a restore does not write them there.
    if (!onCluster)
      expect(await succeeds(target, ['secrets', 'show', SECRET_NAMES[1]], withKeys(newKey))).toBe(generated[1]);
  }, 400_000);

  it('a missing or wrong key is refused before anything is written, and a lost one costs only the secrets', async () => {
    const source = createInstallation();
    const first = await start(source, withKeys(oldKey));
    const channels = await addChannels(first.api);
    await channels.expectDelivery(first.api, 'acme/api');
    await first.stop();
    await succeeds(source, ['backup', file], withKeys(oldKey));

    const target = createInstallation();
    const [items, files] = [await readItems(source), hashFiles(source)];
    for (const settings of [{}, withKeys(newKey)]) {
      expect(await source.run(['up'], settings)).toEqual(refusedFor(oldKey));
      expect(await source.run(['restore', file], settings)).toEqual(refusedFor(oldKey));
      expect(await target.run(['restore', file], settings)).toEqual(refusedFor(oldKey));
      if (!onCluster) continue;
      expect(await source.run(['serve', 'notifier'], settings)).toEqual(refusedFor(oldKey));
      expect(await source.run(['up'], { ...settings, CROWSNEST_DATA_DIR: getFolder(target) })).toEqual(
        refusedFor(oldKey),
      );
    }
    expect(existsSync(getFolder(target))).toBe(false);
    expect(hashFiles(source)).toEqual(files);
    expect(await source.run(['backup', file])).toEqual(refusedFor(oldKey));
    expect(await succeeds(target, ['restore', '--check', file])).toContain(getKeyId(oldKey));
    expect(await target.run(['restore', '--check', file], withKeys(newKey))).toEqual(refusedFor(oldKey));

    expect(await succeeds(source, ['secrets', 'discard'], withKeys(newKey))).toMatch(/channel webhook[^]*admin-token/);
    // The tables refuse the key by themselves.
    const removed = Object.entries(readFiles(source)).filter(([name]) =>
      ['encryption-key-id', ...SECRET_NAMES].includes(name),
    );
    for (const [name] of removed) rmSync(join(getFolder(source), name));
    expect(await source.run(['up'], withKeys(newKey))).toEqual(refusedFor(oldKey));
    expect(JSON.parse(await readItems(source))).toEqual(JSON.parse(items));
    for (const [name, bytes] of removed) writeFileSync(join(getFolder(source), name), bytes);

    expect(await succeeds(source, ['secrets', 'discard', '--yes'], withKeys(newKey))).toContain('Deleted: admin-token');
    expect(await succeeds(target, ['restore', file, '--discard-secrets'], withKeys(newKey))).toContain('channel email');
    for (const installation of [source, target]) {
      const { api, stop } = await start(installation, withKeys(newKey));
      expect(await api.all('/api/v1/channels')).toEqual([]);
      expect(await api.tickets()).toMatchObject([{ repo: 'acme/api' }]);
      await stop();
    }
  }, 400_000);

  it('an unencrypted archive of format 1 is restored encrypted', async () => {
    const archive = join(FORMATS_FOLDER, '1', 'archive.ndjson.gz');
    const parts = readArchive(archive)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const channels = JSON.parse(parts.flatMap(({ items = [] }) => items).find(({ PK }) => PK?.S === 'CHANNELS').json.S);
    const secrets = [
      ...channels.flatMap(({ url, secret }) => [url, secret]),
      ...parts.map(({ secret }) => secret),
    ].filter(Boolean);
    expect(secrets).not.toEqual([]);

    const target = createInstallation();
    await succeeds(target, ['restore', archive], withKeys(newKey));
    expect(findInFiles(target, secrets)).toEqual([]);
    expect(findIn(await readItems(target), secrets)).toEqual([]);
    expect(await target.run(['up'])).toEqual(refusedFor(newKey));
    const { api } = await start(target, withKeys(newKey));
    expect(await api.all('/api/v1/channels')).toHaveLength(channels.length);
  });
});
