import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readClientSettings, readSettings, readTlsSettings } from '@crowsnest/settings';
import { Cleanup, createCertificate, createTempFolder } from '@crowsnest/testing';
import { afterAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());
const [own, other] = [createCertificate(cleanup), createCertificate(cleanup)];

function saveFile(contents) {
  const path = join(createTempFolder(cleanup), 'file.pem');
  writeFileSync(path, contents);
  return path;
}
const withKey = (path) => ({ ...own.settings, CROWSNEST_TLS_KEY_FILE: path });
const withCert = (path) => ({ ...own.settings, CROWSNEST_TLS_CERT_FILE: path });
const encryptKey = (type) =>
  saveFile(createPrivateKey(own.key).export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'secret' }));
const rsaKey = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });

describe('the TLS settings', () => {
  const fingerprint = readTlsSettings(own.settings).certificate.fingerprint256;

  it('are optional', () => {
    expect(readTlsSettings({ CROWSNEST_TLS_CERT_FILE: '' })).toBeUndefined();
  });

  it('accept one file with the key and a chain, as Windows saves it', () => {
    const file = saveFile(`\ufeff${own.key}${own.cert}${other.cert}`.replaceAll('\n', '\r\n'));
    const tls = readTlsSettings({ CROWSNEST_TLS_CERT_FILE: file, CROWSNEST_TLS_KEY_FILE: file });
    expect(tls.certificate.fingerprint256).toBe(fingerprint);
  });

  it.each([
    ['no key', withKey(undefined), /KEY_FILE is required with CROWSNEST_TLS_CERT_FILE/],
    ['no certificate', withCert(undefined), /CERT_FILE is required with CROWSNEST_TLS_KEY_FILE/],
    ['a missing file', withKey(`${own.keyFile}.old`), /KEY_FILE cannot be read: .*key\.pem\.old/],
    ['an empty file', withKey(saveFile('')), /--tls-key\) must be a PEM file/],
    ["another certificate's key", withKey(other.keyFile), /is not the key of the first certificate/],
    ['a key of another type', withKey(saveFile(rsaKey)), /is not the key of the first certificate/],
    ['an encrypted key', withKey(encryptKey('pkcs8')), /is encrypted with a passphrase/],
    ['an encrypted key in the older format', withKey(encryptKey('sec1')), /is encrypted with a passphrase/],
    ['the key in place of the certificate', withCert(own.keyFile), /--tls-cert\) must be a PEM file/],
    ['a damaged chain', withCert(saveFile(own.cert + other.cert.slice(0, 200))), /--tls-cert\) cannot be used/],
    ['a plain public URL', { ...own.settings, CROWSNEST_PUBLIC_URL: 'http://a.example' }, /must be an https URL/],
  ])('reject %s', (_name, environment, message) => {
    expect(() => readTlsSettings(environment)).toThrow(message);
  });

  it('reject a certificate that has expired', () => {
    expect(() => readTlsSettings(own.settings, new Date('2100-01-01'))).toThrow(/expired on/);
  });

  it('are not read by commands that serve nothing', () => {
    expect(readSettings(withKey(`${own.keyFile}.old`)).tls).toBeUndefined();
  });

  it('lead client commands to a local gateway, and to no other server', () => {
    const environment = { ...own.settings, CROWSNEST_DATA_DIR: createTempFolder(cleanup), CROWSNEST_TOKEN: 'abc' };
    expect(readClientSettings(environment)).toEqual({
      url: 'https://127.0.0.1:8080',
      token: 'abc',
      tlsFingerprint: fingerprint,
    });
    expect(readClientSettings({ ...environment, CROWSNEST_URL: 'https://a.example' }).tlsFingerprint).toBeUndefined();
  });
});
