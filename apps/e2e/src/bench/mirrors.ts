import { MirrorSyncJob } from '@crowsnest/content';
import type { Mirror } from '@crowsnest/contracts';
import { Cleanup } from '@crowsnest/platform';
import { FakeGithub, Installation, TestClock, type Api, type FakeRepo } from '@crowsnest/testing';
import { MINUTE_MS, sleep } from '@crowsnest/utils';
import { AllServicesFixture } from '../cross-service/all-services-fixture';
import { expectEqual } from './load';
import { measureWebhooksDuring, type WebhookLatency } from './webhook-latency';

export const MIRROR_SIZE = { threads: 10_000, comments: 30_000 };

export interface ImportMeasurement {
  readonly seconds: number;
  readonly calls: number;
  readonly webhookMs: WebhookLatency;
}

const POLL_INTERVAL_MS = 200;
const MAX_IMPORT_MS = 15 * MINUTE_MS;
const PARAGRAPH = 'The build fails on the second run, after the cache has been restored. See the log for the details. ';

/** Imports into the built product, with every service running, and meanwhile sends it webhooks. */
export function measureMirrorImport(): Promise<ImportMeasurement> {
  return Cleanup.around(async (cleanup) => {
    const github = await FakeGithub.start(cleanup);
    const { name } = addLargeRepo(github);
    const installation = new Installation(cleanup, {
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.token,
      CROWSNEST_RATE_LIMIT: '1000000',
    });
    const api = await installation.start();
    // A failure would make Crowsnest fetch its log, and 50 of those a second would use up the rate limit.
    const other = github.addRepo();
    const payload = github.webhookPayload(other, github.addRun(other, 'success', { branch: 'topic' }));
    const { result, webhookMs } = await measureWebhooksDuring(
      api,
      installation.webhookSecret,
      () => timeImport(api, name),
      payload,
    );
    const calls = github.calls.length;
    await checkCounts(api, result.id, github);
    return { seconds: result.seconds, calls, webhookMs };
  });
}

async function timeImport(api: Api, target: string): Promise<{ id: string; seconds: number }> {
  const startedAt = performance.now();
  const { id } = (await api.post<Mirror>('/api/v1/mirrors', { target })).body;
  while ((await getMirror(api, id)).status !== 'ok') {
    if (performance.now() - startedAt > MAX_IMPORT_MS) throw new Error('The import has not finished');
    await sleep(POLL_INTERVAL_MS);
  }
  return { id, seconds: (performance.now() - startedAt) / 1000 };
}

/** Counts the calls of the hour after the import, in which nothing changes. It ends with a full pass. */
export function measureQuietMirror(): Promise<{ charged: number; free: number }> {
  return Cleanup.around(async (cleanup) => {
    const fixture = await AllServicesFixture.open(cleanup, ['content'], {}, TestClock.frozen());
    const { api, github, clock } = fixture;
    const { id } = (await api.post<Mirror>('/api/v1/mirrors', { target: addLargeRepo(github).name })).body;
    await fixture.runJob('content', MirrorSyncJob);
    await checkCounts(api, id, github);
    const before = { charged: github.charged, calls: github.calls.length };
    for (let minute = 0; minute < 60; minute++) {
      clock.advance({ minutes: 1 });
      await fixture.runJob('content', MirrorSyncJob);
    }
    expectEqual(
      'The time of the last sync',
      Date.parse((await getMirror(api, id)).syncedAt ?? ''),
      clock.now().getTime(),
    );
    const charged = github.charged - before.charged;
    return { charged, free: github.calls.length - before.calls - charged };
  });
}

/** One thread in ten is a pull request. Each comment is on one of the 500 threads that were opened before it. */
function addLargeRepo(github: FakeGithub): FakeRepo {
  const repo = github.addContentRepo({ name: 'acme/large' });
  const { content } = repo;
  const labels = Array.from({ length: 20 }, (_, index) => content.addLabel(`area-${index}`));
  const milestone = content.addMilestone(1, 'Next');
  const commentsPerThread = MIRROR_SIZE.comments / MIRROR_SIZE.threads;
  for (let index = 0; index < MIRROR_SIZE.threads; index++) {
    const at = (minutes: number): string =>
      `${new Date(Date.UTC(2022, 0, 1, index, minutes)).toISOString().slice(0, 19)}Z`;
    content.addThread({
      created_at: at(0),
      user: `user-${index % 700}`,
      body: PARAGRAPH.repeat(1 + (index % 12)),
      labels: labels.slice(index % 20, (index % 20) + 2),
      milestone: index % 7 === 0 ? milestone : undefined,
      ...(index % 4 > 0 && { state: 'closed', closed_at: at(0) }),
      pull: index % 10 === 0 ? { head: `topic-${index}`, sha: index.toString(16).padStart(40, 'a') } : undefined,
    });
    for (let count = 1; count <= commentsPerThread; count++) {
      const thread = content.threads[index - ((count * count * 37 * index) % Math.min(500, index + 1))];
      if (thread) content.addComment(thread, { created_at: at(count), body: PARAGRAPH.repeat(count) });
    }
  }
  return repo;
}

async function getMirror(api: Api, id: string): Promise<Mirror> {
  return (await api.get<Mirror>(`/api/v1/mirrors/${id}`)).body;
}

async function checkCounts(api: Api, id: string, github: FakeGithub): Promise<void> {
  const { issueCount, pullCount, commentCount } = await getMirror(api, id);
  expectEqual('The number of threads', issueCount + pullCount, MIRROR_SIZE.threads);
  expectEqual('The number of comments', commentCount, MIRROR_SIZE.comments);
  expectEqual("The fake GitHub's schema errors", github.schemaErrors.length, 0);
}
