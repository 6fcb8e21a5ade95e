import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { join } from 'node:path';
import type { Cleanup } from '@crowsnest/platform';
import { DAY_MS } from '@crowsnest/utils';
import { createTempFolder } from './temp-folder';

export interface TestCertificate {
  readonly cert: string;
  readonly key: string;
  /** Clients trust it through `NODE_EXTRA_CA_CERTS`, or `SSL_CERT_FILE` for Go programs such as `gh`. */
  readonly certFile: string;
  readonly keyFile: string;
  /** The settings that make the gateway serve it. */
  readonly settings: { readonly CROWSNEST_TLS_CERT_FILE: string; readonly CROWSNEST_TLS_KEY_FILE: string };
}

/** The DER tags of the values in a certificate (RFC 5280). */
const TAGS = {
  boolean: 0x01,
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  objectId: 0x06,
  utf8String: 0x0c,
  utcTime: 0x17,
  sequence: 0x30,
  set: 0x31,
  dnsName: 0x82,
  ipAddress: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};
const OBJECT_IDS = {
  ecdsaWithSha256: '2a8648ce3d040302',
  commonName: '550403',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
};

/** Writes a self-signed certificate for host names and IPv4 addresses, which is valid from yesterday until tomorrow. */
export function createCertificate(
  cleanup: Cleanup,
  hosts: readonly string[] = ['localhost', '127.0.0.1'],
): TestCertificate {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = sequence(objectId('ecdsaWithSha256'));
  const name = sequence(encode('set', sequence(objectId('commonName'), encode('utf8String', Buffer.from('Test')))));
  const extensions = sequence(
    sequence(objectId('subjectAltName'), encode('octetString', sequence(...hosts.map(encodeHost)))),
    sequence(objectId('basicConstraints'), encode('octetString', sequence(encode('boolean', Buffer.of(0xff))))),
  );
  const body = sequence(
    encode('version', encode('integer', Buffer.of(2))),
    encode('integer', Buffer.of(1), randomBytes(8)),
    algorithm,
    name,
    sequence(encodeTime(Date.now() - DAY_MS), encodeTime(Date.now() + DAY_MS)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    encode('extensions', extensions),
  );
  const signature = encode('bitString', Buffer.of(0), sign('sha256', body, privateKey));
  const cert = new X509Certificate(sequence(body, algorithm, signature)).toString();
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

  const folder = createTempFolder(cleanup);
  const certFile = join(folder, 'cert.pem');
  const keyFile = join(folder, 'key.pem');
  writeFileSync(certFile, cert);
  writeFileSync(keyFile, key);
  const settings = { CROWSNEST_TLS_CERT_FILE: certFile, CROWSNEST_TLS_KEY_FILE: keyFile };
  return { cert, key, certFile, keyFile, settings };
}

function encode(tag: keyof typeof TAGS, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(TAGS[tag], ...length), content]);
}

function sequence(...parts: Buffer[]): Buffer {
  return encode('sequence', ...parts);
}

function objectId(name: keyof typeof OBJECT_IDS): Buffer {
  return encode('objectId', Buffer.from(OBJECT_IDS[name], 'hex'));
}

function encodeHost(host: string): Buffer {
  return isIPv4(host)
    ? encode('ipAddress', Buffer.from(host.split('.').map(Number)))
    : encode('dnsName', Buffer.from(host));
}

function encodeTime(time: number): Buffer {
  return encode('utcTime', Buffer.from(`${new Date(time).toISOString().slice(2, 19).replace(/\D/g, '')}Z`));
}
