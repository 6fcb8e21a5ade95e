import { getRoutePaths, GITHUB_API_PATH, isGithubPath, ROUTES, type Route } from '@crowsnest/contracts';
import { Octokit } from '@octokit/rest';
import type { Api } from './api';
import { getGithubSchemas } from './github-schemas';

/** Fewest parameters first, as a router matches them. */
const PATTERNS = Object.entries<Route>(ROUTES)
  .filter(([, { path }]) => isGithubPath(path))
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

/** Creates a stock Octokit that throws if a response violates GitHub's schema. */
export function createOctokit({ url, token }: Api): Octokit {
  const octokit = new Octokit({ baseUrl: url + GITHUB_API_PATH, auth: token });
  // Octokit logs every error response, and tests cause many on purpose.
  octokit.log.error = octokit.log.warn = (): void => undefined;
  octokit.hook.after('request', ({ url: responseUrl, status, data }, { method }) => {
    const id =
      PATTERNS.find(({ pattern }) => pattern.test(`${method} ${new URL(responseUrl).pathname}`))?.id ?? responseUrl;
    operationsCalled.add(id);
    // These two routes are extensions, so GitHub has no schema for them.
    if (id !== 'issues/delete' && id !== 'pulls/delete')
      assertValid(id, getGithubSchemas(id).validateResponse(id, status, data));
  });
  octokit.hook.error('request', (error) => {
    const { status, data } = (error as { response?: { status: number; data: unknown } }).response ?? {};
    if (status && status >= 400) assertValid(`The ${status}`, getGithubSchemas().validateError(status, data));
    throw error;
  });
  return octokit;
}

function assertValid(what: string, errors: readonly string[]): void {
  if (errors.length > 0) throw new Error(`${what} breaks GitHub's schema: ${errors.slice(0, 10).join('; ')}`);
}
