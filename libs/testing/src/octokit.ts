import { GITHUB_API_PATH, GITHUB_ROUTES, getRoutePaths } from '@crowsnest/contracts';
import { Octokit } from '@octokit/rest';
import type { Api } from './api';
import { schemasFor } from './github-schemas';

/** Fewest parameters first, as a router matches them. */
const PATTERNS = Object.entries(GITHUB_ROUTES)
  .flatMap(([id, route]) =>
    getRoutePaths(route).map((path) => ({
      id,
      parameters: path.split(':').length,
      pattern: new RegExp(`^${route.method} ${path.replace(/:\w+/g, '[^/]+')}$`),
    })),
  )
  .sort((a, b) => a.parameters - b.parameters);

/** The operations that have answered with success in this test file. */
export const operationsCalled = new Set<string>();

/** Octokit with only a base URL and a token. Its hooks change nothing, and fail any answer that breaks GitHub's schema. */
export function createOctokit({ url, token }: Api): Octokit {
  const octokit = new Octokit({ baseUrl: url + GITHUB_API_PATH, auth: token });
  // It logs each refusal, of which tests cause many.
  octokit.log.error = octokit.log.warn = (): void => undefined;
  octokit.hook.after('request', ({ url: answered, status, data }, { method }) => {
    const id = PATTERNS.find(({ pattern }) => pattern.test(`${method} ${new URL(answered).pathname}`))?.id ?? answered;
    operationsCalled.add(id);
    // These two are not GitHub's.
    if (id !== 'issues/delete' && id !== 'pulls/delete') refuse(id, schemasFor(id).faultsOfAnswer(id, status, data));
  });
  octokit.hook.error('request', (error) => {
    const { status, data } = (error as { response?: { status: number; data: unknown } }).response ?? {};
    if (status && status >= 400) refuse(`The ${status}`, schemasFor('').faultsOfError(status, data));
    throw error;
  });
  return octokit;
}

function refuse(what: string, faults: readonly string[]): void {
  if (faults.length > 0) throw new Error(`${what} breaks GitHub's schema: ${faults.slice(0, 10).join('; ')}`);
}
