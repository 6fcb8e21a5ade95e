import { cloudEvent, numberedEvent, SEARCH_KINDS, SEARCH_LIMITS, SNAPSHOT_SENT, TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, ServiceFixture } from '@crowsnest/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import fc from 'fast-check';
import { searchService } from '../app.module';
import { Database, discardSearchIndex } from '../database/database';
import { MatchingService } from '../matching/matching.service';
import { RebuildService } from '../rebuild/rebuild.service';
import { ExpiryJob } from './expiry.job';

const TIME = '2026-01-01T00:00:00.000Z';
const cleanup = new Cleanup();
let fixture, requests;
let lastRepoId = 0;
beforeAll(async () => {
  fixture = await ServiceFixture.start(cleanup, searchService);
  requests = fixture.record(TOPICS.snapshotRequests);
});
afterAll(() => cleanup.run());

const repository = (id, fields) => ({
  ...{ id, fullName: `org${id}/api`, description: null, language: null, createdAt: TIME },
  ...{ isPrivate: false, isArchived: false, isFork: false },
  ...{ stars: 0, forks: 0, openIssues: 0, closedIssues: 0, openPulls: 0, ...fields },
});
const thread = (number, title, fields) => ({
  ...{ number, title, isPull: false, excerpt: null, status: 'open', stateReason: null, author: 'ada' },
  ...{ assignees: [], labels: [], createdAt: TIME, updatedAt: TIME, closedAt: null, ...fields },
});
const comment = (id, number, excerpt) => ({ id, number, excerpt, author: 'bob', path: null, createdAt: TIME });
const toEvents = (repoId, ...changes) =>
  changes.map(([change, data], index) =>
    numberedEvent('content', index + 1, {
      type: `crowsnest.${change}.v1`,
      time: TIME,
      subject: String(repoId),
      data: { actor: null, repository: repository(repoId), ...data },
    }),
  );

async function deliver(topic, ...events) {
  await fixture.publish(topic, ...events);
  await fixture.waitUntilConsumed(topic);
}

function match(query, fields) {
  const names = { repos: [], owners: [], purgedLogins: [] };
  const request = { query, names, kinds: SEARCH_KINDS, offset: 0, limit: 50, hiddenRepoIds: [], ...fields };
  return fixture.get(MatchingService).match({ login: 'ada' }, request);
}
const find = async (repoId, query) =>
  (await match(`org:org${repoId} ${query}`)).hits.map(({ number }) => number).sort();

it('ends in the same state in whatever order, and however often, the events arrive', async () => {
  const labeled = { labels: ['bug', 'old'], labelIds: [7, 8], milestone: { id: 9, number: 1, title: 'v1' } };
  const changes = [
    ['label.created', { label: { id: 7, name: 'bug' } }],
    ['issue.opened', { thread: thread(1, 'first', labeled) }],
    ['comment.created', { comment: comment(20, 1, 'removed') }],
    ['comment.created', { comment: comment(21, 1, 'kept') }],
    ['issue.edited', { thread: thread(1, 'second', labeled) }],
    [
      'reaction.created',
      { reaction: { id: 1, content: '+1', user: 'bob', number: 1, commentId: null, counts: { '+1': 2 } } },
    ],
    ['comment.deleted', { comment: comment(20, 1, 'removed') }],
    ['label.edited', { label: { id: 7, name: 'defect' } }],
    ['label.deleted', { label: { id: 8, name: 'old' } }],
    ['milestone.edited', { milestone: { id: 9, number: 1, title: 'v2', state: 'open' } }],
    ['issue.opened', { thread: thread(2, 'gone') }],
    ['comment.created', { comment: comment(22, 2, 'kept') }],
    ['issue.deleted', { thread: thread(2, 'gone') }],
  ];
  const indexes = [...changes.keys(), 1, 2, 10];
  for (const order of fc.sample(fc.shuffledSubarray(indexes, { minLength: indexes.length }), { seed: 1, numRuns: 6 })) {
    const repoId = ++lastRepoId;
    const events = toEvents(repoId, ...changes);
    for (const index of order) await deliver(TOPICS.contentEvents, events[index]);
    expect(await find(repoId, 'second kept label:defect milestone:v2 comments:1 reactions:2')).toEqual([1]);
    expect(await find(repoId, '(first OR removed OR gone OR label:bug,old OR milestone:v1)')).toEqual([]);
  }
});

it('stops counting at the limit, and still returns the best matches first', async () => {
  const repoId = ++lastRepoId;
  const changes = Array.from({ length: SEARCH_LIMITS.countedMatches + 5 }, (_, index) => {
    const updatedAt = new Date(Date.parse(TIME) + index * 1_000).toISOString();
    return [
      'issue.opened',
      { thread: thread(index + 1, index < 2 ? 'common' : 'other', { excerpt: 'common', updatedAt }) },
    ];
  });
  await deliver(TOPICS.contentEvents, ...toEvents(repoId, ...changes));
  const capped = await match('common', { offset: 1, limit: 3 });
  expect(capped).toMatchObject({ total: SEARCH_LIMITS.countedMatches, isTotalExact: false, repoIds: [repoId] });
  expect(capped.hits.map(({ number }) => number)).toEqual([1, changes.length, changes.length - 1]);
  expect(await match('common', { offset: 1, limit: 3, countsAll: true })).toMatchObject({
    total: changes.length,
    isTotalExact: true,
    hits: capped.hits,
  });

  const deletion = { ...toEvents(repoId, ['repository.deleted', {}])[0], subjectsequence: changes.length + 1 };
  await deliver(TOPICS.contentEvents, deletion);
  expect((await match('common')).total).toBe(0);
});

it('replaces, in a rebuild, what the source no longer has, and keeps what changed meanwhile', async () => {
  const repoId = ++lastRepoId;
  const oldFormat = { updatedAt: undefined };
  const events = toEvents(
    repoId,
    ['issue.opened', { thread: thread(1, 'excerpt', oldFormat) }],
    ['issue.opened', { thread: thread(2, 'lost') }],
    ['issue.opened', { thread: thread(3, 'undone') }],
    ['issue.opened', { thread: thread(4, 'newer') }],
  );
  await deliver(TOPICS.contentEvents, ...events.slice(0, 3));
  await fixture.get(Database).write((sql) => sql.query("UPDATE entries SET written_at = now() - interval '1 hour'"));
  const listRequests = () =>
    requests.map(({ value }) => JSON.parse(value).data).filter(({ source }) => source === 'content');
  await eventually(() => expect(listRequests()).toHaveLength(1));
  await fixture.get(RebuildService).restart();
  await eventually(() => expect(listRequests()).toHaveLength(2));
  const [earlier, request] = listRequests();
  const snapshot = (to, items, nextCursor) => {
    const data = {
      ...to,
      items: items.map((item) => ({ version: 1, repoId, ...item })),
      pageEnd: { itemCount: items.length, nextCursor },
    };
    return cloudEvent('content', 'id', { type: SNAPSHOT_SENT, time: TIME, subject: 'content', data });
  };

  await deliver(TOPICS.contentEvents, events[3]);
  const firstPage = snapshot(request, [{ repository: repository(repoId) }, { thread: thread(1, 'whole') }], 'next');
  await deliver(TOPICS.snapshots, snapshot(earlier, [{ thread: thread(5, 'outdated') }], null), firstPage, firstPage);
  expect(await find(repoId, '')).toEqual([1, 2, 3, 4]);
  await eventually(() => expect(listRequests()[2]).toEqual({ ...request, cursor: 'next' }));
  await deliver(
    TOPICS.snapshots,
    snapshot(listRequests()[2], [{ thread: thread(3, 'restored') }, { thread: thread(4, 'older') }], null),
  );
  await eventually(async () => {
    expect((await fixture.get(RebuildService).getProgress()).sources[0]).toMatchObject({
      status: 'done',
      itemsRead: 4,
    });
  });
  await deliver(TOPICS.contentEvents, events[0]);
  expect(await find(repoId, '')).toEqual([1, 3, 4]);
  expect(await find(repoId, '(whole OR restored OR newer)')).toEqual([1, 3, 4]);
});

it('removes a diagnosis when it expires', async () => {
  const diagnosis = { id: 'a', headline: 'boom', category: 'code', signature: null, note: null, job: null, lines: [] };
  const data = { repo: 'acme/api', diagnosis, jobs: [] };
  const time = fixture.clock.now().toISOString();
  await deliver(
    TOPICS.diagnosisEvents,
    numberedEvent('diagnosis', 1, { type: 'crowsnest.diagnosis.updated.v1', time, subject: 'a', data }),
  );
  await fixture.runJob(ExpiryJob);
  expect((await match('boom')).hits).toEqual([{ kind: 'diagnosis', id: 'a' }]);
  fixture.clock.advance({ days: 91 });
  await fixture.runJob(ExpiryJob);
  expect((await match('boom')).hits).toEqual([]);
});

it('starts anew after its index has been discarded, as by a restore', async () => {
  expect(await match('whole', { kinds: ['issue'] })).toMatchObject({ total: 1, isIndexComplete: true });
  const requestCount = requests.length;
  await fixture.stop();
  await discardSearchIndex(fixture.host.settings);
  await fixture.restart();
  expect(await match('whole', { kinds: ['issue'] })).toMatchObject({ total: 0, isIndexComplete: false });
  await eventually(() => expect(requests.length).toBe(requestCount + 3));
});
