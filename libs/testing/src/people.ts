import { randomBytes } from 'node:crypto';
import type { Octokit } from '@octokit/rest';
import type { Api } from './api';
import { octokitOf } from './octokit';

export type Person = Octokit & { readonly login: string; readonly api: Api };

export interface RepoName {
  readonly owner: string;
  readonly repo: string;
}

export function uniqueName(stem: string): string {
  return `${stem}-${randomBytes(4).toString('hex')}`;
}

/** A new member, with their own Octokit. */
export async function newPerson(admin: Api, stem = 'User'): Promise<Person> {
  const login = uniqueName(stem);
  const api = await admin.newUser(login);
  return Object.assign(octokitOf(api), { login, api });
}

export async function newRepo(owner: Person, settings: { name?: string; private?: boolean } = {}): Promise<RepoName> {
  const { data } = await owner.repos.createForAuthenticatedUser({ name: uniqueName('Repo'), ...settings });
  return { owner: owner.login, repo: data.name };
}

export async function newOrganization(admin: Api, owner: Person): Promise<string> {
  const login = uniqueName('Org');
  await octokitOf(admin).request('POST /admin/organizations', { login, admin: owner.login });
  return login;
}

/** The status of an Octokit call, whether or not it throws. */
export function statusOf(call: Promise<{ status: number }>): Promise<number> {
  return call.then(
    ({ status }) => status,
    (error: Error & { status?: number }) => error.status ?? Promise.reject(error),
  );
}
