import { eventually, type Api, type FakeGithubApp, type FakeGitlab } from '@crowsnest/testing';
import { isMatch } from 'es-toolkit/compat';
import type { FakeServers } from '../../route-access/test-environment';
import type { SampleRequest } from './responses';

export interface SampleFakes extends FakeServers {
  readonly githubApp: FakeGithubApp;
  readonly gitlab: FakeGitlab;
  readonly mailbox: { readonly port: number; readonly mails: readonly unknown[] };
}

export interface SampleContext extends SampleFakes {
  readonly admin: Api;
  /** A member. The member of the basic sample is left alone, because tests assert what she has. */
  readonly member: Api;
}

/** A path stands for a `GET` by the admin. */
export type SampleRequests = (string | SampleRequest)[];

/** Sends a request that must succeed, and returns the body of the response. */
export async function send<Body = { id: string }>(
  api: Api,
  method: string,
  path: string,
  body?: unknown,
): Promise<Body> {
  const response = await api.send<Body>(method, path, body);
  if (response.status < 300) return response.body;
  throw new Error(`${method} ${path} answered ${response.status}: ${JSON.stringify(response.body)}`);
}

/** Waits until the response contains `expected`. An array in it matches any array that has those elements. */
export function waitForResponse<Body>(api: Api, path: string, expected: object): Promise<Body> {
  return eventually(async () => {
    const body = await send<Body & object>(api, 'GET', path);
    if (isMatch(body, expected)) return body;
    throw new Error(`${path} should match ${JSON.stringify(expected)}, but is ${JSON.stringify(body)}`);
  });
}

export function asUser({ token }: Api, paths: readonly string[]): SampleRequest[] {
  return paths.map((path) => ({ path, headers: { authorization: `Bearer ${token}` } }));
}
