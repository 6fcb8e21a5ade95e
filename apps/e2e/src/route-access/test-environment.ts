import { join } from 'node:path';
import { getSecretSettingName, SIGNING_PRODUCERS, TOPICS, type DeadLetter } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import {
  Cleanup,
  eventually,
  FakeGithub,
  FakeReceiver,
  Installation,
  openTestHost,
  type Api,
} from '@crowsnest/testing';

export const WEBHOOK_SECRET = 'the-webhook-secret';

const GITHUB_VISITOR = 'octocat';
const DEAD_LETTERS = 10;

/** The built product, and the servers on loopback that stand in for all that it talks to. */
export interface Grounds {
  readonly admin: Api;
  readonly github: FakeGithub;
  readonly receiver: FakeReceiver;
  /** Those that no scene has taken yet. */
  readonly deadLetters: string[];
}

export type Neighbours = Pick<Grounds, 'github' | 'receiver'>;

export async function startNeighbours(cleanup: Cleanup): Promise<Neighbours> {
  const github = await FakeGithub.start(cleanup);
  github.visitor = github.addUser({ login: GITHUB_VISITOR });
  return { github, receiver: await FakeReceiver.start(cleanup) };
}

export async function install(cleanup: Cleanup, { github }: Neighbours, more: Environment = {}): Promise<Installation> {
  const installation = new Installation(cleanup, {
    ...Object.fromEntries(SIGNING_PRODUCERS.map((name) => [getSecretSettingName(name), WEBHOOK_SECRET])),
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.token,
    CROWSNEST_GITHUB_CLIENT_ID: github.app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: github.app.secret,
    CROWSNEST_GITHUB_ALLOW: GITHUB_VISITOR,
    CROWSNEST_PUBLIC_URL: 'https://crowsnest.example',
    ...more,
  });
  await leaveBadRecords(installation);
  return installation;
}

export async function groundsOf(admin: Api, neighbours: Neighbours): Promise<Grounds> {
  const mails = await eventually(async () => {
    const found = await admin.all<DeadLetter>('/api/v1/dead-letters');
    if (found.length < DEAD_LETTERS) throw new Error(`There are only ${found.length} dead letters`);
    return found;
  });
  return { ...neighbours, admin, deadLetters: mails.map(({ id }) => id) };
}

/** No request can make a dead letter, and the embedded log opens to one process, so they go in before the start. */
async function leaveBadRecords({ environment, home }: Installation): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const { bus } = await openTestHost(cleanup, { ...environment, CROWSNEST_DATA_DIR: join(home, '.crowsnest') });
    const records = Array.from({ length: DEAD_LETTERS }, () => ({ key: null, value: Buffer.from('no event') }));
    await bus.publish(TOPICS.workflowEvents, records);
  });
}
