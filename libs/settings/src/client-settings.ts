import { DecryptionError, Keyring } from '@crowsnest/encryption';
import { isLoopbackHost } from '@crowsnest/contracts';
import { SetupError } from '@crowsnest/utils';
import * as z from 'zod';
import { DataFolder } from './data-folder';
import { readKeyring } from './encryption-settings';
import type { Environment } from './env-file';
import { localUrl, locationFields, parseEnvironment, token, webUrl } from './fields';
import { FolderSecrets, type SecretName } from './folder-secrets';
import { readTlsFingerprint } from './tls-settings';

export interface ClientSettings {
  readonly url: string;
  readonly token: string;
  /** The SHA-256 fingerprint of a local server's certificate, which is trusted whatever its names and its issuer. */
  readonly tlsFingerprint?: string;
}

const serverFields = z.object({ CROWSNEST_URL: webUrl.optional(), CROWSNEST_TOKEN: token.optional() });

/** How a GitHub Actions job gets an OIDC token for Crowsnest. */
export interface JobTokenSettings {
  readonly url: string;
  readonly audience: string;
  readonly requestUrl: string;
  readonly requestToken: string;
}

const jobTokenFields = z.object({
  CROWSNEST_URL: webUrl.optional(),
  CROWSNEST_AUDIENCE: webUrl.optional(),
  ACTIONS_ID_TOKEN_REQUEST_URL: z.url().optional(),
  ACTIONS_ID_TOKEN_REQUEST_TOKEN: token.optional(),
});

/** Returns nothing unless the job has a server to report to, and may request a token. */
export function readJobTokenSettings(environment: Environment): JobTokenSettings | undefined {
  const {
    CROWSNEST_URL: url,
    CROWSNEST_AUDIENCE: audience,
    ACTIONS_ID_TOKEN_REQUEST_URL: requestUrl,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken,
  } = parseEnvironment(jobTokenFields, environment);
  return url && requestUrl && requestToken ? { url, audience: audience ?? url, requestUrl, requestToken } : undefined;
}

export function readClientSettings(environment: Environment): ClientSettings {
  const { CROWSNEST_URL: givenUrl, CROWSNEST_TOKEN: givenToken } = parseEnvironment(serverFields, environment);
  // In a CI job, `HOST` and `PORT` may belong to something else, so they are read only when needed.
  if (givenUrl && givenToken) return { url: givenUrl, token: givenToken };

  const local = parseEnvironment(z.object(locationFields), environment);
  const folder = new DataFolder(local.CROWSNEST_DATA_DIR);
  const keyring = givenToken ? new Keyring() : readKeyring(environment);
  const secrets = new FolderSecrets(folder, keyring);
  const runningUrl = secrets.readRunningUrl();
  const configuredFingerprint = (givenUrl ?? runningUrl) ? undefined : readTlsFingerprint(environment);
  const url = givenUrl ?? runningUrl ?? localUrl(local.HOST, local.PORT, configuredFingerprint !== undefined);
  const tlsFingerprint = url === runningUrl ? secrets.readRunningTlsFingerprint() : configuredFingerprint;
  if (givenToken) return { url, tlsFingerprint, token: givenToken };

  const isLocal = !givenUrl || url === runningUrl || isLoopbackHost(new URL(url).hostname);
  if (!isLocal) throw new SetupError('Set CROWSNEST_TOKEN: the local admin token is not sent to other machines.');

  try {
    const localToken =
      (url === runningUrl ? secrets.readRunningToken() : undefined) ??
      local.CROWSNEST_ADMIN_TOKEN ??
      secrets.read('admin-token') ??
      secrets.readRunningToken();
    if (localToken) return { url, tlsFingerprint, token: localToken };
  } catch (error) {
    if (!(error instanceof DecryptionError)) throw error;
    if (local.CROWSNEST_ADMIN_TOKEN) return { url, tlsFingerprint, token: local.CROWSNEST_ADMIN_TOKEN };
    throw new SetupError(`${error.message} With CROWSNEST_TOKEN, this command needs no key.`);
  }
  throw new SetupError(
    `There is no token in ${folder.path}. Start Crowsnest first, or set CROWSNEST_URL and CROWSNEST_TOKEN.`,
  );
}

/** Reads a secret that `up` generated. */
export function readGeneratedSecret(environment: Environment, name: SecretName): string {
  const location = z.object(locationFields).pick({ CROWSNEST_DATA_DIR: true });
  const folder = new DataFolder(parseEnvironment(location, environment).CROWSNEST_DATA_DIR);
  const secret = new FolderSecrets(folder, readKeyring(environment)).read(name);
  if (secret) return secret;
  throw new SetupError(`There is no ${name} in ${folder.path}. \`up\` generates it, unless a setting gives one.`);
}
