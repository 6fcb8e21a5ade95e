import { randomBytes } from 'node:crypto';
import type { Octokit } from '@octokit/rest';
import type { Api } from './api';
import { createOctokit } from './octokit';

export type TestUser = Octokit & { readonly login: string; readonly api: Api };

export interface RepoName {
  readonly owner: string;
  readonly repo: string;
}

export function uniqueName(stem: string): string {
  return `${stem}-${randomBytes(4).toString('hex')}`;
}

/** A new member, with their own Octokit. */
export async function createTestUser(admin: Api, stem = 'User'): Promise<TestUser> {
  const login = uniqueName(stem);
  const api = await admin.createUser(login);
  return Object.assign(createOctokit(api), { login, api });
}

export async function createRepo(
  owner: TestUser,
  settings: { name?: string; private?: boolean } = {},
): Promise<RepoName> {
  const { data } = await owner.repos.createForAuthenticatedUser({ name: uniqueName('Repo'), ...settings });
  return { owner: owner.login, repo: data.name };
}

export async function createOrganization(admin: Api, owner: TestUser): Promise<string> {
  const login = uniqueName('Org');
  await createOctokit(admin).request('POST /admin/organizations', { login, admin: owner.login });
  return login;
}

/** The status of an Octokit call, whether or not it throws. */
export function getStatus(call: Promise<{ status: number }>): Promise<number> {
  return call.then(
    ({ status }) => status,
    (error: Error & { status?: number }) => error.status ?? Promise.reject(error),
  );
}
