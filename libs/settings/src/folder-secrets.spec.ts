import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Keyring } from '@crowsnest/encryption';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { DataFolder, FolderSecrets, randomSecret, readClientSettings } from '.';

let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'crowsnest-test-'))));
afterEach(() => rmSync(folder, { recursive: true }));

const key = randomSecret();
const open = (...keys) => new FolderSecrets(new DataFolder(folder), new Keyring(keys));
const readClient = (environment) => readClientSettings({ CROWSNEST_DATA_DIR: folder, ...environment });
const running = { url: 'http://127.0.0.1:4321', token: 'local token' };

describe('the data folder', () => {
  it('creates a secret once, readable only by its owner', () => {
    const secret = open().readOrCreate('admin-token');
    expect(open().readOrCreate('admin-token')).toBe(secret);
    expect(readFileSync(join(folder, 'admin-token'), 'utf8')).toBe(`${secret}\n`);
    expect(statSync(join(folder, 'admin-token')).mode & 0o777).toBe(0o600);
  });

  it('points client commands at the server that is running', () => {
    open().writeRunningServer(running);
    expect(readClient()).toEqual(running);
  });

  it('never sends its token to another machine', () => {
    open().readOrCreate('admin-token');
    expect(() => readClient({ CROWSNEST_URL: 'https://nest.example' })).toThrow('Set CROWSNEST_TOKEN');
  });
});

describe('an encrypted data folder', () => {
  it('finishes a conversion that was interrupted', () => {
    const newKey = randomSecret();
    const secrets = [
      open().readOrCreate('admin-token'),
      open(key).readOrCreate('github-webhook-secret'),
      open(newKey).readOrCreate('gitlab-webhook-secret'),
    ];
    expect([open(newKey, key).reencrypt(), open(newKey, key).reencrypt()]).toEqual([2, 0]);
    const names = ['admin-token', 'github-webhook-secret', 'gitlab-webhook-secret'];
    expect(names.map((name) => open(newKey).read(name))).toEqual(secrets);
    expect(open(key).findUnreadable()).toEqual(names);
  });

  it("does not take a webhook's secret for the admin token", () => {
    open(key).readOrCreate('github-webhook-secret');
    copyFileSync(join(folder, 'github-webhook-secret'), join(folder, 'admin-token'));
    expect(() => open(key).assertReadable()).toThrow(/copied from another place/);
  });

  it('serves client commands that have the key or a token, and tells the others what is missing', () => {
    open(key).writeRunningServer(running);
    expect(readClient({ CROWSNEST_ENCRYPTION_KEY: key })).toEqual(running);
    expect(readClient({ CROWSNEST_TOKEN: 'mine' })).toEqual({ ...running, token: 'mine' });
    expect(readClient({ CROWSNEST_ADMIN_TOKEN: 'set' })).toEqual({ ...running, token: 'set' });
    expect(() => readClient()).toThrow(/CROWSNEST_ENCRYPTION_KEY is not set.*CROWSNEST_TOKEN/);
  });
});
