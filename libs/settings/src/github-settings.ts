import { z } from 'zod';
import { list, token, webUrl } from './fields';

export const githubFields = z.object({
  GITHUB_TOKEN: token.optional(),
  GITHUB_API_URL: webUrl.default('https://api.github.com'),
  CROWSNEST_GITHUB_CLIENT_ID: token.optional(),
  CROWSNEST_GITHUB_CLIENT_SECRET: token.optional(),
  CROWSNEST_GITHUB_ALLOW: list
    .refine(
      (names) => names.every((name) => /^[\w-]+$/.test(name)),
      'must be GitHub logins or organizations, with commas',
    )
    .default([]),
});

/** In each pair, the first setting requires the second. */
export const GITHUB_DEPENDENCIES = [
  ['CROWSNEST_GITHUB_CLIENT_ID', 'CROWSNEST_GITHUB_CLIENT_SECRET'],
  ['CROWSNEST_GITHUB_CLIENT_ID', 'CROWSNEST_GITHUB_ALLOW'],
  ['CROWSNEST_GITHUB_CLIENT_SECRET', 'CROWSNEST_GITHUB_CLIENT_ID'],
] as const;

export interface GithubSettings {
  readonly apiUrl: string;
  readonly webUrl: string;
  readonly token?: string;
  /** `allowed` holds logins and organizations. */
  readonly signIn?: { readonly clientId: string; readonly clientSecret: string; readonly allowed: readonly string[] };
}

export function githubSettings(fields: z.infer<typeof githubFields>): GithubSettings {
  const {
    GITHUB_API_URL: apiUrl,
    CROWSNEST_GITHUB_CLIENT_ID: clientId,
    CROWSNEST_GITHUB_CLIENT_SECRET: clientSecret,
  } = fields;
  return {
    apiUrl,
    webUrl: apiUrl.endsWith('/api/v3') ? apiUrl.slice(0, -'/api/v3'.length) : apiUrl.replace('://api.', '://'),
    token: fields.GITHUB_TOKEN,
    signIn: clientId && clientSecret ? { clientId, clientSecret, allowed: fields.CROWSNEST_GITHUB_ALLOW } : undefined,
  };
}
