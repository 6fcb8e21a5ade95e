import { errorMessage, SetupError } from '@crowsnest/utils';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import * as z from 'zod';
import type { Environment } from './env-file';
import { fileContents, findMissingDependencies, parseEnvironment } from './fields';

export interface TlsSettings {
  /** In PEM format: the server's certificate, then any intermediate ones. */
  readonly cert: string;
  readonly key: string;
  /** The server's own certificate. */
  readonly certificate: X509Certificate;
}

const CERT_FILE = 'CROWSNEST_TLS_CERT_FILE (--tls-cert)';
const KEY_FILE = 'CROWSNEST_TLS_KEY_FILE (--tls-key)';

const TLS_DEPENDENCIES = [
  ['CROWSNEST_TLS_CERT_FILE', 'CROWSNEST_TLS_KEY_FILE'],
  ['CROWSNEST_TLS_KEY_FILE', 'CROWSNEST_TLS_CERT_FILE'],
] as const;

const tlsFields = z.object({
  CROWSNEST_TLS_CERT_FILE: fileContents.optional(),
  CROWSNEST_TLS_KEY_FILE: fileContents.optional(),
});

/**
 * Reads the certificate with which the gateway serves HTTPS. It is not part of `readSettings`, because other services
 * and `restore` may share the gateway's settings without having its files.
 */
export function readTlsSettings(environment: Environment, now = new Date()): TlsSettings | undefined {
  const { CROWSNEST_TLS_CERT_FILE: cert, CROWSNEST_TLS_KEY_FILE: key } = parseEnvironment(
    tlsFields,
    environment,
    (given) => [
      ...findMissingDependencies(TLS_DEPENDENCIES, given),
      ...(given.CROWSNEST_TLS_CERT_FILE && /^http:/i.test(given.CROWSNEST_PUBLIC_URL ?? '')
        ? ['CROWSNEST_PUBLIC_URL must be an https URL with CROWSNEST_TLS_CERT_FILE']
        : []),
    ],
  );
  if (cert === undefined || key === undefined) return undefined;

  const certificate = parseCertificate(cert);
  if (/^-----BEGIN ENCRYPTED PRIVATE KEY|^Proc-Type: 4,ENCRYPTED/m.test(key))
    throw badSetting(
      `${KEY_FILE} is encrypted with a passphrase. \`openssl pkey -in KEY -out NEW-KEY\` writes a copy without one.`,
    );
  const privateKey = explainFailure(
    () => createPrivateKey(key),
    `${KEY_FILE} must be a PEM file with a line such as -----BEGIN PRIVATE KEY-----`,
  );
  if (!certificate.checkPrivateKey(privateKey))
    throw badSetting(`${KEY_FILE} is not the key of the first certificate in ${CERT_FILE}.`);
  if (new Date(certificate.validTo) < now) throw badSetting(`${CERT_FILE} expired on ${certificate.validTo}.`);
  explainFailure(() => createSecureContext({ cert, key }), `${CERT_FILE} cannot be used`);
  return { cert, key, certificate };
}

/** The fingerprint of the certificate that a server with these settings presents. It needs no access to the key. */
export function readTlsFingerprint(environment: Environment): string | undefined {
  const cert = parseEnvironment(tlsFields.pick({ CROWSNEST_TLS_CERT_FILE: true }), environment).CROWSNEST_TLS_CERT_FILE;
  return cert === undefined ? undefined : parseCertificate(cert).fingerprint256;
}

export function isCertificateFor(certificate: X509Certificate, url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|]$/g, '');
  return Boolean(isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host));
}

function parseCertificate(text: string): X509Certificate {
  return explainFailure(
    () => new X509Certificate(text),
    `${CERT_FILE} must be a PEM file with the line -----BEGIN CERTIFICATE-----`,
  );
}

function explainFailure<T>(work: () => T, message: string): T {
  try {
    return work();
  } catch (error) {
    throw badSetting(`${message} (${errorMessage(error)})`);
  }
}

function badSetting(message: string): SetupError {
  return new SetupError(`Bad settings: ${message}`);
}
