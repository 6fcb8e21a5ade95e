import { createPrivateKey, type KeyObject } from 'node:crypto';
import * as z from 'zod';
import { fileContents, list, token, webUrl } from './fields';

const MAX_PATH_CHARACTERS = 1_024;

const logins = list.refine(
  (names) => names.every((name) => /^[\w-]+$/.test(name)),
  'must be GitHub logins or organizations, with commas',
);

/** Yields the key in PKCS#8. */
const rsaKeyFile = z
  .string()
  // The error about an unreadable file would print the key.
  .refine(
    (path) => !path.includes('PRIVATE KEY') && path.length <= MAX_PATH_CHARACTERS,
    'must be the path of the key file, not the key itself',
  )
  .pipe(fileContents)
  .transform((pem, context) => {
    const key = parsePrivateKey(pem);
    if (key?.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs8', format: 'pem' }).toString();
    const message = key
      ? `must hold an RSA key, but its type is ${key.asymmetricKeyType}`
      : 'must hold a private key in PEM format with no passphrase, such as the .pem file that GitHub generates';
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

function parsePrivateKey(pem: string): KeyObject | undefined {
  try {
    // Secret stores often keep a key on one line, with escaped line breaks.
    return createPrivateKey(pem.replaceAll('\\n', '\n').trim());
  } catch {
    return undefined;
  }
}

export const githubFields = z.object({
  GITHUB_TOKEN: token.optional(),
  GITHUB_API_URL: webUrl.default('https://api.github.com'),
  GITHUB_APP_ID: z
    .string()
    .regex(/^([1-9]\d{0,14}|Iv[\w.]+)$/, "must be the App ID or the Client ID from the App's settings page")
    .optional(),
  GITHUB_APP_PRIVATE_KEY_FILE: rsaKeyFile.optional(),
  CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: logins.default([]),
  CROWSNEST_GITHUB_CLIENT_ID: token.optional(),
  CROWSNEST_GITHUB_CLIENT_SECRET: token.optional(),
  CROWSNEST_GITHUB_ALLOW: logins.default([]),
});

/** In each pair, the first setting requires the second. */
export const GITHUB_DEPENDENCIES = [
  ['GITHUB_APP_ID', 'GITHUB_APP_PRIVATE_KEY_FILE'],
  ['GITHUB_APP_PRIVATE_KEY_FILE', 'GITHUB_APP_ID'],
  ['CROWSNEST_GITHUB_APP_ALLOWED_OWNERS', 'GITHUB_APP_ID'],
  ['CROWSNEST_GITHUB_CLIENT_ID', 'CROWSNEST_GITHUB_CLIENT_SECRET'],
  ['CROWSNEST_GITHUB_CLIENT_ID', 'CROWSNEST_GITHUB_ALLOW'],
  ['CROWSNEST_GITHUB_CLIENT_SECRET', 'CROWSNEST_GITHUB_CLIENT_ID'],
] as const;

export interface GithubSettings {
  readonly apiUrl: string;
  readonly webUrl: string;
  readonly token?: string;
  readonly app?: { readonly id: string; readonly privateKey: string; readonly allowedOwners: readonly string[] };
  /** `allowed` holds logins and organizations. */
  readonly signIn?: { readonly clientId: string; readonly clientSecret: string; readonly allowed: readonly string[] };
}

export function githubSettings(fields: z.infer<typeof githubFields>): GithubSettings {
  const {
    GITHUB_API_URL: apiUrl,
    GITHUB_APP_ID: id,
    GITHUB_APP_PRIVATE_KEY_FILE: privateKey,
    CROWSNEST_GITHUB_CLIENT_ID: clientId,
    CROWSNEST_GITHUB_CLIENT_SECRET: clientSecret,
  } = fields;
  return {
    apiUrl,
    webUrl: apiUrl.endsWith('/api/v3') ? apiUrl.slice(0, -'/api/v3'.length) : apiUrl.replace('://api.', '://'),
    token: fields.GITHUB_TOKEN,
    app: id && privateKey ? { id, privateKey, allowedOwners: fields.CROWSNEST_GITHUB_APP_ALLOWED_OWNERS } : undefined,
    signIn: clientId && clientSecret ? { clientId, clientSecret, allowed: fields.CROWSNEST_GITHUB_ALLOW } : undefined,
  };
}
