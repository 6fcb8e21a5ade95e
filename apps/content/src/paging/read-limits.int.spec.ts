import { BatchWriteCommand } from '@aws-sdk/lib-dynamodb';
import { Issue, toIndexKeys } from '@crowsnest/entities';
import { Cleanup, eventually, createRepo, createTestUser, injectFault } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { chunk } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import { ContentFixture } from '../testing/content-fixture';

const ISSUES = 10_050;
const cleanup = new Cleanup();
let content, mona, repo;

// The issues are stored as format 1 stored them, without summaries.
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  mona = await createTestUser(await content.startReplica());
  repo = await createRepo(mona);
  await mona.issues.create({ ...repo, title: 'Only this one has a label', labels: ['rare'] });
  const items = await content.items();
  const [first, repository, counter] = ['Issue', 'Repository', 'Counter'].map((kind) =>
    items.find((item) => item._et === kind),
  );
  const copies = Array.from({ length: ISSUES - 1 }, (_, index) => {
    const copy = { ...first, issue_number: index + 2, labels: undefined, label_ids: undefined };
    return { PutRequest: { Item: { ...copy, ...Issue.getKey(copy), ...toIndexKeys(Issue.getPlacements(copy)) } } };
  });
  for (const requests of chunk(copies, 25)) {
    await content.host.dynamo.documentClient.send(
      new BatchWriteCommand({ RequestItems: { [content.tableName]: requests } }),
    );
  }
  await content.put({ ...counter, current_number: ISSUES });
  await content.put({ ...omit(repository, ['summaries']), open_issues: ISSUES });
  // A request waits only so long for the summaries to be built.
  await eventually(() => list({ labels: 'rare' }));
});
afterAll(() => cleanup.run());

const list = (query) => mona.issues.listForRepo({ ...repo, ...query });

/** How many index entries and items a request reads. */
async function measureReads(request) {
  const cost = { Query: 0, BatchGetItem: 0, Scan: 0 };
  const watches = Object.keys(cost).map((operation) =>
    injectFault(content.host.dynamo, operation, Infinity, async (input, send) => {
      const response = await send(input);
      const items = response.Items ?? response.Responses?.[content.tableName] ?? [];
      cost[operation] += items.filter(({ PK }) => PK.startsWith('REPO#')).length;
      return response;
    }),
  );
  await request();
  for (const watch of watches) watch.left = 0;
  return cost;
}

describe('with over 10,000 issues', () => {
  it('a page reads little more than it shows', async () => {
    expect(await measureReads(() => list({ per_page: 30 }))).toEqual({ Query: 31, BatchGetItem: 32, Scan: 0 });
  });

  it('the Link header leads through them all', async () => {
    const numbers = await mona.paginate(mona.issues.listForRepo, { ...repo, per_page: 100 }, ({ data }) =>
      data.map(({ number }) => number),
    );
    expect(numbers).toEqual(Array.from({ length: ISSUES }, (_, index) => ISSUES - index));
  });

  it('the last page tells their number, and any page can be asked for by its number', async () => {
    expect((await list({ per_page: 1 })).headers.link).toContain(`&page=${ISSUES}>; rel="last"`);
    const firstOf = async (page) => (await list({ per_page: 100, page })).data.map(({ number }) => number);
    expect((await firstOf(50))[0]).toBe(ISSUES - 4_900);
    expect(await firstOf(101)).toEqual(Array.from({ length: 50 }, (_, index) => 50 - index));
    expect(await firstOf(102)).toEqual([]);
  });

  it('`since` alone finds what has changed', async () => {
    const since = new Date().toISOString();
    for (const issue_number of [7, 5]) await mona.issues.update({ ...repo, issue_number, title: 'Changed' });
    expect((await list({ since })).data.map(({ number }) => number)).toEqual([7, 5]);
  });

  it('a filter or a sort with no index reads only the issues that it shows, and what has changed', async () => {
    await list({ labels: 'rare' });
    await mona.issues.addLabels({ ...repo, issue_number: 9_000, labels: ['rare'] });
    await mona.issues.createComment({ ...repo, issue_number: 9_000, body: 'Hello' });
    let found;
    const cost = await measureReads(async () => (found = (await list({ labels: 'rare' })).data));
    expect(found.map(({ number }) => number)).toEqual([9_000, 1]);
    // The repository, its labels, one block of summaries, and two issues.
    expect(cost).toEqual({ Query: 0, BatchGetItem: 5, Scan: 0 });
    expect((await list({ sort: 'comments' })).data[0].number).toBe(9_000);
  });
});
