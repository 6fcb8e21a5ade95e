import { fetchExternal } from '@crowsnest/http';
import { errorMessage } from '@crowsnest/utils';
import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/core';
import * as z from 'zod';
import {
  GithubCredentialError,
  GithubUnavailableError,
  isSuspension,
  notInstalledError,
  suspendedError,
} from './errors';

/** The App, as installed on one user or organization. */
export interface Installation {
  readonly id: number;
  readonly owner: string;
  readonly isSuspended: boolean;
  /** False if the owner has selected the repositories that the App may access. */
  readonly hasAllRepos: boolean;
}

export interface AppCredentials {
  /** The App ID or the Client ID. */
  readonly id: string;
  readonly privateKey: string;
}

const PAGE_SIZE = 100;
const MAX_PAGES = 100;

/** An enterprise has no login, and no repositories of its own. */
const accountSchema = z.object({ login: z.string().optional() }).nullish();
const installationsSchema = z.array(
  z.object({
    id: z.int(),
    account: accountSchema,
    suspended_at: z.string().nullish(),
    repository_selection: z.string().nullish(),
  }),
);

/** The routes that the App calls as itself, with a JWT. It throws only `GithubUnavailableError`. */
export class AppApi {
  private readonly octokit: Octokit;
  private readonly closing = new AbortController();

  constructor(apiUrl: string, { id, privateKey }: AppCredentials) {
    const ignore = (): void => undefined;
    this.octokit = new Octokit({
      baseUrl: apiUrl,
      authStrategy: createAppAuth,
      // GitHub wants an App ID in the JWT as a number.
      auth: { appId: Number(id) || id, privateKey },
      userAgent: 'crowsnest',
      request: { fetch: fetchExternal, signal: this.closing.signal },
      // The library corrects for a wrong system clock, and would say so on the console at every call.
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
  }

  /** Returns the user or organization that has registered the App. */
  async getOwner(): Promise<string | undefined> {
    return (await this.get('/app', z.object({ owner: accountSchema }))).owner?.login;
  }

  async listInstallations(): Promise<Installation[]> {
    const installations: Installation[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const listed = await this.get(`/app/installations?per_page=${PAGE_SIZE}&page=${page}`, installationsSchema);
      for (const { id, account, suspended_at, repository_selection } of listed) {
        if (!account?.login) continue;
        const hasAllRepos = repository_selection !== 'selected';
        installations.push({ id, owner: account.login, isSuspended: Boolean(suspended_at), hasAllRepos });
      }
      if (listed.length < PAGE_SIZE) break;
    }
    return installations;
  }

  async isInstalledOn(fullName: string): Promise<boolean> {
    const [owner = '', repo = ''] = fullName.split('/');
    try {
      await this.octokit.request('GET /repos/{owner}/{repo}/installation', { owner, repo });
      return true;
    } catch (error) {
      if (getStatus(error) === 404) return false;
      throw toGithubError(error);
    }
  }

  /** The token is valid for an hour. */
  async createToken({ id, owner }: Pick<Installation, 'id' | 'owner'>): Promise<string> {
    try {
      const created = await this.octokit.auth({ type: 'installation', installationId: id, refresh: true });
      return z.object({ token: z.string() }).parse(created).token;
    } catch (error) {
      if (getStatus(error) === 404) throw notInstalledError(owner);
      throw isSuspension(getStatus(error), errorMessage(error)) ? suspendedError(owner) : toGithubError(error);
    }
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.closing.abort();
  }

  private async get<T>(url: string, schema: z.ZodType<T>): Promise<T> {
    try {
      return schema.parse((await this.octokit.request({ method: 'GET', url })).data);
    } catch (error) {
      throw toGithubError(error);
    }
  }
}

function getStatus(error: unknown): number | undefined {
  return (error as { status?: number }).status;
}

function toGithubError(error: unknown): GithubUnavailableError {
  if (error instanceof z.ZodError) return new GithubUnavailableError("GitHub's response about the App cannot be read");
  const status = getStatus(error);
  const message = errorMessage(error)
    .replace(/ - https:\S+$/, '')
    .slice(0, 200)
    .replace(/\.$/, '');
  // An App that does not exist on this server gets 404.
  if (status === 401 || status === 404)
    return new GithubCredentialError(
      `GitHub does not accept the App (${message}): check GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY_FILE and GITHUB_API_URL`,
    );
  return new GithubUnavailableError(
    status !== undefined && status < 500
      ? `GitHub answers ${status} to the App: ${message}`
      : `GitHub does not answer: ${message}`,
  );
}
