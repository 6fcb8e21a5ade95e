import { getSecretSettingName, SIGNING_PRODUCERS, TOPICS, type DeadLetter } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import {
  Cleanup,
  eventually,
  FakeGithub,
  FakeIssuer,
  FakeReceiver,
  Installation,
  OidcProvider,
  openTestHost,
  type Api,
} from '@crowsnest/testing';
import { join } from 'node:path';

export const WEBHOOK_SECRET = 'the-webhook-secret';

export const PUBLIC_URL = 'https://crowsnest.example';
export const OIDC_SUBJECT = 'visitor';

const GITHUB_VISITOR = 'octocat';
const DEAD_LETTERS = 10;

/** The built product, and the fake servers on loopback that it talks to. */
export interface TestEnvironment {
  readonly admin: Api;
  readonly github: FakeGithub;
  readonly receiver: FakeReceiver;
  readonly provider: OidcProvider;
  readonly issuer: FakeIssuer;
  /** The resources that all scenarios share, by name. */
  readonly shared: Map<string, string>;
  /** The ids of the dead letters that no scenario has used yet. */
  readonly deadLetters: string[];
}

export type FakeServers = Pick<TestEnvironment, 'github' | 'receiver' | 'provider' | 'issuer'>;

export async function startFakeServers(cleanup: Cleanup): Promise<FakeServers> {
  const github = await FakeGithub.start(cleanup);
  github.visitor = github.addUser({ login: GITHUB_VISITOR });
  const provider = await OidcProvider.start(cleanup);
  await provider.register(PUBLIC_URL);
  provider.accounts.set(OIDC_SUBJECT, {});
  return { github, provider, issuer: await FakeIssuer.start(cleanup), receiver: await FakeReceiver.start(cleanup) };
}

export async function install(
  cleanup: Cleanup,
  { github, provider }: FakeServers,
  more: Environment = {},
): Promise<Installation> {
  const installation = new Installation(cleanup, {
    ...Object.fromEntries(SIGNING_PRODUCERS.map((name) => [getSecretSettingName(name), WEBHOOK_SECRET])),
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.token,
    CROWSNEST_GITHUB_CLIENT_ID: github.app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: github.app.secret,
    CROWSNEST_GITHUB_ALLOW: GITHUB_VISITOR,
    CROWSNEST_PUBLIC_URL: PUBLIC_URL,
    ...provider.settings,
    CROWSNEST_TEAM_ONLY_EDITS: 'true',
    CROWSNEST_TEAM_CHANNEL_HOSTS: '127.0.0.1',
    ...more,
  });
  await publishBadRecords(installation);
  return installation;
}

export async function createTestEnvironment(admin: Api, fakes: FakeServers): Promise<TestEnvironment> {
  const deadLetters = await eventually(async () => {
    const found = await admin.all<DeadLetter>('/api/v1/dead-letters');
    if (found.length < DEAD_LETTERS) throw new Error(`There are only ${found.length} dead letters`);
    return found;
  });
  await admin.post('/api/v1/trusted-issuers', { issuer: fakes.issuer.url, kind: 'github-actions', repos: ['acme/*'] });
  return { ...fakes, admin, shared: new Map(), deadLetters: deadLetters.map(({ id }) => id) };
}

/**
 * No request can create a dead letter, and only one process can open the embedded log, so bad records are published
 * before the start.
 */
export async function publishBadRecords({ environment, home }: Installation): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const { bus } = await openTestHost(cleanup, { ...environment, CROWSNEST_DATA_DIR: join(home, '.crowsnest') });
    const records = Array.from({ length: DEAD_LETTERS }, () => ({ key: null, value: Buffer.from('no event') }));
    await bus.publish(TOPICS.workflowEvents, records);
  });
}
