import { Cleanup, createRepo, createTestUser } from '@crowsnest/testing';
import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { afterAll, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it('finds nodes in every block of ids, also in data that an earlier release stored', async () => {
  const content = await ContentFixture.open(cleanup);
  const firstReplica = new Cleanup();
  cleanup.add(() => firstReplica.run());
  const mona = await createTestUser(await content.startReplica(firstReplica));
  const repo = await createRepo(mona);
  const getRepoItem = async () => (await content.items()).find(({ _et }) => _et === 'Repository');
  const skipToLastId = async () => {
    const item = await getRepoItem();
    await content.put({ ...item, last_id: item.last_id - (item.last_id % 100_000) + 99_999 });
  };
  await skipToLastId();
  const issue = (await mona.issues.create({ ...repo, title: 'In the second block' })).data;
  await skipToLastId();
  const comment = (await mona.issues.createComment({ ...repo, issue_number: 1, body: 'In the third' })).data;
  const ids = [issue.node_id, comment.node_id];
  const find = async (api, query) => (await api.post('/api/graphql', { query, lookups: { searches: [] } })).body;
  const expectFound = async (api) =>
    expect(await find(api, `{ nodes(ids: ${JSON.stringify(ids)}) { id } }`)).toEqual({
      data: { nodes: ids.map((id) => ({ id })) },
    });
  await expectFound(mona.api);
  expect((await mona.api.get(`/api/v3/repositories/${issue.id}`)).status).toBe(404);

  await firstReplica.run();
  const { summaries, ...asReleased } = await getRepoItem();
  expect(summaries).toBeDefined();
  await content.put(asReleased);
  for (const { _et, id, PK, SK } of await content.items()) {
    if (_et !== 'SummaryBlock' && (_et !== 'RepoId' || id === asReleased.id)) continue;
    await content.host.dynamo.documentClient.send(new DeleteCommand({ TableName: content.tableName, Key: { PK, SK } }));
  }
  const upgraded = (await content.startReplica()).as(mona.api.token);
  // A filter waits until the repository's summaries have been built.
  await upgraded.get(`/api/v3/repos/${repo.owner}/${repo.repo}/issues?creator=${mona.login}`);
  await expectFound(upgraded);
});
