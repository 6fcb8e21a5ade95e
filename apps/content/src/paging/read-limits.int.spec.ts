import { BatchWriteCommand } from '@aws-sdk/lib-dynamodb';
import { Issue, toIndexKeys } from '@crowsnest/entities';
import { Cleanup, createRepo, createTestUser, getStatus, injectFault } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { chunk } from 'es-toolkit/array';
import { ContentFixture } from '../testing/content-fixture';

const ISSUES = 10_050;
const cleanup = new Cleanup();
let content, mona, repo;

beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  mona = await createTestUser(await content.startReplica());
  repo = await createRepo(mona);
  await mona.issues.create({ ...repo, title: 'Only this one has a label', labels: ['rare'] });
  const items = await content.items();
  const [first, repository] = ['Issue', 'Repository'].map((kind) => items.find((item) => item._et === kind));
  const copies = Array.from({ length: ISSUES - 1 }, (_, index) => {
    const copy = { ...first, issue_number: index + 2, labels: undefined, label_ids: undefined };
    return { PutRequest: { Item: { ...copy, ...Issue.getKey(copy), ...toIndexKeys(Issue.getPlacements(copy)) } } };
  });
  for (const requests of chunk(copies, 25)) {
    await content.host.dynamo.documentClient.send(
      new BatchWriteCommand({ RequestItems: { [content.tableName]: requests } }),
    );
  }
  await content.put({ ...repository, open_issues: ISSUES });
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

  it('a bare page number reaches 10,000, and no further', async () => {
    expect((await list({ per_page: 100, page: 100 })).data.at(-1).number).toBe(ISSUES - 9_999);
    await expect(list({ per_page: 100, page: 101 })).rejects.toThrow('more than 10,000 items');
  });

  it('`since` alone finds what has changed', async () => {
    const since = new Date().toISOString();
    for (const issue_number of [7, 5]) await mona.issues.update({ ...repo, issue_number, title: 'Changed' });
    expect((await list({ since })).data.map(({ number }) => number)).toEqual([7, 5]);
  });

  it('a sort or filter with no index answers 422, unless it finds its page in time', async () => {
    const { BatchGetItem } = await measureReads(async () =>
      expect(await getStatus(list({ labels: 'rare' }))).toBe(422),
    );
    // Besides the repository and its labels.
    expect(BatchGetItem).toBe(10_002);
    expect(await getStatus(list({ sort: 'comments' }))).toBe(422);
    expect((await list({ labels: 'rare', direction: 'asc', per_page: 1 })).data).toMatchObject([{ number: 1 }]);
  });
});
