import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { readSettings } from '.';

const folder = mkdtempSync(join(tmpdir(), 'crowsnest-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const path = join(folder, 'app.pem');
const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2_048 });
const toPem = (key, type, options) => key.export({ type, format: 'pem', ...options });
const [pkcs1, pkcs8] = [toPem(privateKey, 'pkcs1'), toPem(privateKey, 'pkcs8')];

function readApp(contents, settings) {
  writeFileSync(path, contents);
  return readSettings({ GITHUB_APP_ID: '42', GITHUB_APP_PRIVATE_KEY_FILE: path, ...settings }).github.app;
}

describe("the GitHub App's settings", () => {
  it('are optional', () => {
    expect(readSettings({ GITHUB_APP_ID: '' }).github.app).toBeUndefined();
  });

  it.each([
    ['in PKCS#1', pkcs1],
    ['in PKCS#8', pkcs8],
    ['from Notepad', `\ufeff${pkcs1.replaceAll('\n', '\r\n')}`],
    ['from PowerShell', Buffer.from(`\ufeff${pkcs8.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['on one line', pkcs1.replaceAll('\n', '\\n')],
  ])('take a key %s', (_, contents) => {
    expect(readApp(contents, { CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: 'Acme, octo-cat,' })).toEqual({
      id: '42',
      privateKey: pkcs8,
      allowedOwners: ['Acme', 'octo-cat'],
    });
  });

  it.each([
    ['empty', '', 'a private key in PEM format'],
    ['cut short', pkcs1.slice(0, 500), 'a private key in PEM format'],
    ['a public key', toPem(publicKey, 'spki'), 'a private key in PEM format'],
    [
      'encrypted',
      toPem(privateKey, 'pkcs8', { cipher: 'aes-256-cbc', passphrase: 'word' }),
      'a private key in PEM format with no passphrase',
    ],
    ['not RSA', toPem(generateKeyPairSync('ed25519').privateKey, 'pkcs8'), 'an RSA key, but its type is ed25519'],
  ])('refuse a key file that is %s', (_, contents, expected) => {
    expect(() => readApp(contents)).toThrow(`GITHUB_APP_PRIVATE_KEY_FILE must hold ${expected}`);
  });

  it.each([
    [{ GITHUB_APP_ID: '' }, 'GITHUB_APP_ID is required with GITHUB_APP_PRIVATE_KEY_FILE'],
    [{ GITHUB_APP_PRIVATE_KEY_FILE: '' }, 'GITHUB_APP_PRIVATE_KEY_FILE is required with GITHUB_APP_ID'],
    [{ GITHUB_APP_PRIVATE_KEY_FILE: `${path}.missing` }, 'GITHUB_APP_PRIVATE_KEY_FILE cannot be read: ENOENT'],
    [{ GITHUB_APP_PRIVATE_KEY_FILE: folder }, 'GITHUB_APP_PRIVATE_KEY_FILE cannot be read: EISDIR'],
    [{ GITHUB_APP_ID: 'my-app' }, 'GITHUB_APP_ID must be the App ID or the Client ID'],
    [{ CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: 'acme/api' }, 'must be GitHub logins or organizations'],
  ])('refuse %j', (settings, message) => {
    expect(() => readApp(pkcs1, settings)).toThrow(message);
  });

  it.each([pkcs1, btoa(pkcs1)])('do not print a key that is given in place of its path (%#)', (key) => {
    expect(() => readApp('', { GITHUB_APP_PRIVATE_KEY_FILE: key })).toThrow(
      /^Bad settings: GITHUB_APP_PRIVATE_KEY_FILE must be the path of the key file, not the key itself$/,
    );
  });
});
