import { MirrorSyncJob } from '@crowsnest/content';
import { GRAPHQL_LIMITS } from '@crowsnest/contracts';
import { Cleanup, createOctokit, scrape, sumMetric } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit';
import { buildClientSchema, getIntrospectionQuery } from 'graphql';
import { AllServicesFixture } from '../cross-service/all-services-fixture';
import { graphql, mutate, query } from './graphql-client';

const cleanup = new Cleanup();
let fixture, admin, alice, bob, viewer;

beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['content'], { CROWSNEST_PUBLIC_URL: '' });
  admin = fixture.api;
  [alice, bob, viewer] = [
    await admin.createUser('alice'),
    await admin.createUser('bob'),
    await admin.createUser('vera', 'viewer'),
  ];
});
afterAll(() => cleanup.run());

/** Creates a repository of Alice's. */
async function createRepo(name, settings = {}) {
  const path = `/api/v3/repos/alice/${name}`;
  return {
    id: (await alice.post('/api/v3/user/repos', { name, ...settings })).body.node_id,
    post: async (rest, body, api = alice) => (await api.post(path + rest, body)).body,
    send: async (method, rest, body) => (await alice.send(method, path + rest, body)).body,
    select: (fields, api = alice) => query(api, `{ repository(owner: "alice", name: "${name}") { ${fields} } }`),
  };
}

const getUserId = async (api) => (await api.get('/api/v3/user')).body.node_id;
const numbers = ({ nodes }) => nodes.map(({ number }) => number);
const refusal = (type, message) => ({ errors: [{ type, message: expect.stringContaining(message) }] });

describe('node ids', () => {
  it("are REST's, and lead to each thing only for those who may see it", async () => {
    const repo = await createRepo('hidden', { private: true });
    const pull = await repo.post('/pulls', { title: 'Pull', head: 'feature' });
    const things = {
      Repository: await repo.send('GET', ''),
      Issue: await repo.post('/issues', { title: 'Issue' }),
      PullRequest: pull,
      IssueComment: await repo.post('/issues/1/comments', { body: 'On a pull request' }),
      PullRequestReviewComment: await repo.post('/pulls/1/comments', {
        body: 'Here',
        path: 'a.ts',
        line: 1,
        commit_id: 'abcd',
      }),
      Label: await repo.post('/labels', { name: 'bug' }),
      Milestone: await repo.post('/milestones', { title: 'Soon' }),
    };
    const ids = Object.values(things).map(({ node_id }) => node_id);
    const document = 'query ($ids: [ID!]!) { nodes(ids: $ids) { __typename id } }';
    expect(await query(alice, document, { ids })).toEqual(
      Object.keys(things).map((__typename, index) => ({ __typename, id: ids[index] })),
    );

    for (const outsider of [bob, admin]) {
      const { data, errors } = await graphql(outsider, document, { ids });
      expect(data.nodes).toEqual(ids.map(() => null));
      expect(errors).toHaveLength(ids.length);
      expect(errors).toContainEqual({
        ...{ type: 'NOT_FOUND', path: ['nodes', 1], locations: [{ line: 1, column: 24 }] },
        message: `Could not resolve to a node with the global id of '${ids[1]}'.`,
      });
    }
    expect(await mutate(bob, 'addComment', { subjectId: ids[1], body: 'Hi' })).toMatchObject(
      refusal('NOT_FOUND', ids[1]),
    );

    const asIssue = await repo.send('GET', '/issues/1');
    expect(await query(alice, document, { ids: [asIssue.node_id] })).toEqual([
      { __typename: 'PullRequest', id: pull.node_id },
    ]);
    expect(await repo.select('databaseId')).toEqual({ databaseId: things.Repository.id });
  });

  it('lead to users and organizations', async () => {
    const organization = (await admin.post('/api/v3/admin/organizations', { login: 'acme', admin: 'alice' })).body;
    const ids = [await getUserId(bob), organization.node_id];
    expect(
      await query(viewer, 'query ($ids: [ID!]!) { nodes(ids: $ids) { __typename ... on Actor { login } } }', { ids }),
    ).toEqual([
      { __typename: 'User', login: 'bob' },
      { __typename: 'Organization', login: 'acme' },
    ]);
  });

  it.each(['', 'nonsense', btoa('05:Issue1'), btoa('05:Issue9999999999999999'), btoa('011:constructor1')])(
    'do not include "%s"',
    async (id) => {
      expect(await graphql(alice, 'query ($id: ID!) { node(id: $id) { id } }', { id })).toMatchObject(
        refusal('NOT_FOUND', id),
      );
    },
  );
});

describe('lists', () => {
  let repo;
  const search = (text, paging = 'first: 10', api = alice) =>
    graphql(
      api,
      `query ($text: String!) { search(type: ISSUE, query: $text, ${paging}) {
      issueCount pageInfo { endCursor } nodes { ... on Issue { number } ... on PullRequest { number } } } }`,
      { text },
    );

  beforeAll(async () => {
    repo = await createRepo('lists', { private: true });
    await repo.send('PUT', '/collaborators/bob', { permission: 'triage' });
    await repo.post('/milestones', { title: 'Version 1' });
    await repo.post('/issues', { title: 'One', labels: ['bug'], assignees: ['bob'], milestone: 1 });
    await repo.post('/issues', { title: 'Two', labels: ['docs'], body: '`@bob` is code' }, bob);
    await repo.post('/issues', { title: 'Three' });
    await repo.post('/pulls', { title: 'Four', head: 'Fix', draft: true });
    await repo.post('/pulls', { title: 'Five', head: 'five', body: 'Fixes #3' });
    await repo.send('PUT', '/pulls/5/merge');
    await repo.post('/issues/1/comments', { body: 'Over to @Bob' });
  });

  it.each([
    ['issues(first: 9)', [1, 2, 3]],
    ['issues(first: 9, states: OPEN, orderBy: { field: UPDATED_AT, direction: DESC })', [1, 2]],
    ['issues(first: 9, states: [])', []],
    ['issues(first: 9, labels: ["BUG", "docs", "unknown"])', [1, 2]],
    ['issues(first: 9, filterBy: { assignee: null, states: OPEN })', [2]],
    ['issues(first: 9, filterBy: { mentioned: "bob" })', [1]],
    ['issues(first: 9, filterBy: { milestoneNumber: "1", since: "2020-01-01T00:00:00Z" })', [1]],
    ['pullRequests(first: 9, states: CLOSED)', []],
    ['pullRequests(first: 9, states: [OPEN, MERGED])', [4, 5]],
    ['pullRequests(first: 9, headRefName: "Fix")', [4]],
  ])('filters and counts %s', async (field, expected) => {
    const { list } = await repo.select(`list: ${field} { totalCount nodes { number } }`);
    expect([numbers(list), list.totalCount]).toEqual([expected, expected.length]);
  });

  it('pages forwards and backwards', async () => {
    const page = async (paging) =>
      (
        await repo.select(
          `issues(${paging}) { nodes { number } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } }`,
        )
      ).issues;
    const start = await page('first: 2');
    expect(start).toMatchObject({
      nodes: [{ number: 1 }, { number: 2 }],
      pageInfo: { hasNextPage: true, hasPreviousPage: false },
    });
    const end = await page(`first: 2, after: "${start.pageInfo.endCursor}"`);
    expect(end).toMatchObject({ nodes: [{ number: 3 }], pageInfo: { hasNextPage: false, hasPreviousPage: true } });
    expect(numbers(await page(`last: 5, before: "${end.pageInfo.startCursor}"`))).toEqual([1, 2]);
    expect(await page('last: 2')).toMatchObject({
      nodes: [{ number: 2 }, { number: 3 }],
      pageInfo: { hasPreviousPage: true },
    });
    expect(await page('first: 0')).toMatchObject({ nodes: [], pageInfo: { hasNextPage: true, endCursor: null } });
    await expect(page('first: 1, after: "junk"')).rejects.toThrow('INVALID_CURSOR_ARGUMENTS');
    await expect(page('first: 1, last: 1')).rejects.toThrow('INVALID_CURSOR_ARGUMENTS');
    await expect(page('states: OPEN')).rejects.toThrow('MISSING_PAGINATION_BOUNDARIES');
  });

  it('links a pull request and the issue that it fixes', async () => {
    expect(
      await repo.select(`issue(number: 3) { closedByPullRequestsReferences(first: 5) { nodes { number } } }
        pullRequest(number: 5) { closingIssuesReferences(first: 5) { nodes { number } } }`),
    ).toEqual({
      issue: { closedByPullRequestsReferences: { nodes: [{ number: 5 }] } },
      pullRequest: { closingIssuesReferences: { nodes: [{ number: 3 }] } },
    });
  });

  it.each([
    ['', [5, 4, 3, 2, 1]],
    ['is:issue -label:bug sort:created-asc', [2, 3]],
    ['label:bug,docs author:@me', [1]],
    ['milestone:"version 1" assignee:BOB mentions:bob commenter:alice comments:>0', [1]],
    ['no:label no:milestone no:assignee draft:false is:private', [5, 3]],
    ['is:draft head:fix base:main', [4]],
    ['merged:>=2020-01-01', [5]],
    ['-closed:>=2020-01-01 is:unlocked', [4, 2, 1]],
    ['reason:completed', [3]],
    ['created:<2020-01-01', []],
  ])('searches for "%s" without the search service', async (filters, expected) => {
    const { data, errors } = await search(`repo:Alice/Lists ${filters}`);
    expect(errors).toBeUndefined();
    expect([numbers(data.search), data.search.issueCount]).toEqual([expected, expected.length]);
  });

  it('searches only what the caller may see', async () => {
    expect((await search('user:alice label:docs')).data.search.issueCount).toBe(1);
    expect((await search('user:alice label:docs', 'first: 9', viewer)).data.search.issueCount).toBe(0);
    for (const name of ['alice/lists', 'alice/missing'])
      expect(await search(`repo:${name}`, 'first: 9', viewer)).toMatchObject(
        refusal('UNPROCESSABLE', `Cannot search ${name}`),
      );
  });

  it('names what is wrong with a search', async () => {
    expect(await search('repo:alice/lists colour:red')).toMatchObject(refusal('UNPROCESSABLE', '"colour:"'));
    expect(await search('a'.repeat(300))).toMatchObject(refusal('UNPROCESSABLE', '256 characters'));
    expect(await search('repo:alice/lists timeout')).toMatchObject(refusal('SERVICE_UNAVAILABLE', 'search service'));
    expect((await alice.get('/api/v3/search/issues?q=repo:alice/lists')).body.message).toContain('no search service');
    expect(
      await graphql(alice, '{ search(type: REPOSITORY, query: "user:alice stars:>5") { repositoryCount } }'),
    ).toMatchObject(refusal('UNPROCESSABLE', 'stars:>5'));
  });

  it('offers as assignees the members who can see the repository', async () => {
    const { assignableUsers } = await repo.select('assignableUsers(first: 9) { totalCount nodes { login } }');
    expect(assignableUsers).toEqual({ totalCount: 2, nodes: [{ login: 'alice' }, { login: 'bob' }] });
  });
});

describe('mutations', () => {
  it('shows each write at once, also within a request', async () => {
    const repo = await createRepo('writes');
    const create = (title) =>
      `createIssue(input: { repositoryId: "${repo.id}", title: "${title}", assigneeIds: [$user], clientMutationId: "${title}" }) {
        clientMutationId issue { number assignees(first: 1) { nodes { login } } repository { issues { totalCount } } } }`;
    const { data } = await graphql(alice, `mutation ($user: ID!) { a: ${create('A')} b: ${create('B')} }`, {
      user: await getUserId(bob),
    });
    expect(data.b).toEqual({
      clientMutationId: 'B',
      issue: { number: 2, assignees: { nodes: [{ login: 'bob' }] }, repository: { issues: { totalCount: 2 } } },
    });
    expect((await repo.send('GET', '/issues')).map(({ title }) => title)).toEqual(['B', 'A']);
  });

  it('changes nothing if any part of the input is refused', async () => {
    const [repo, other] = [await createRepo('refused'), await createRepo('other')];
    await repo.post('/pulls', { title: 'Pull', head: 'feature' });
    const before = await repo.send('GET', '/pulls/1');
    const update = (input, api = alice) =>
      mutate(api, 'updatePullRequest', { pullRequestId: before.node_id, title: 'New', baseRefName: 'next', ...input });
    const labelIds = [(await other.post('/labels', { name: 'bug' })).node_id];
    const milestoneId = (await other.post('/milestones', { title: 'Soon' })).node_id;

    expect(await update({ labelIds })).toMatchObject(refusal('NOT_FOUND', 'a Label of this repository'));
    expect(await update({ milestoneId })).toMatchObject(refusal('NOT_FOUND', 'a Milestone of this repository'));
    expect(await update({ assigneeIds: [await getUserId(viewer)] })).toMatchObject(
      refusal('UNPROCESSABLE', 'vera is not'),
    );
    expect(await update({ assigneeIds: [repo.id] })).toMatchObject(refusal('NOT_FOUND', 'User node'));
    expect(await update({ labelIds: [await getUserId(bob)] })).toMatchObject(refusal('NOT_FOUND', 'Label node'));
    expect(await update({ projectIds: ['any'] })).toMatchObject(refusal('NOT_SUPPORTED', 'projects'));
    expect(await update({ title: ' ' })).toMatchObject(refusal('UNPROCESSABLE', 'title cannot be blank'));
    expect(await update({}, bob)).toMatchObject(refusal('FORBIDDEN', 'Must have write rights'));
    expect(await update({}, viewer)).toMatchObject(refusal('FORBIDDEN', 'role viewer'));
    expect(await repo.send('GET', '/pulls/1')).toEqual(before);
  });

  it('does not let a client supply what the gateway looks up', async () => {
    const { node_id } = await (await createRepo('forged')).post('/issues', { title: 'Issue' });
    const users = [{ id: 'any', login: 'vera', role: 'member', createdAt: '2020-01-01T00:00:00Z' }];
    const { body } = await alice.post('/api/graphql', {
      query: `mutation { addAssigneesToAssignable(input: { assignableId: "${node_id}", assigneeIds: ["${await getUserId(viewer)}"] }) { clientMutationId } }`,
      lookups: { accounts: { users, organizations: [] }, searches: [] },
    });
    expect(body).toMatchObject(refusal('UNPROCESSABLE', 'vera is not'));
  });

  it('adds and removes assignees', async () => {
    const { node_id: assignableId } = await (
      await createRepo('assigned')
    ).post('/issues', { title: 'Issue', assignees: ['alice'] });
    const change = async (name, user) => {
      const input = { assignableId, assigneeIds: [await getUserId(user)] };
      const { data } = await mutate(alice, name, input, 'assignable { assignees(first: 9) { nodes { login } } }');
      return data[name].assignable.assignees.nodes.map(({ login }) => login);
    };
    expect(await change('addAssigneesToAssignable', bob)).toEqual(['alice', 'bob']);
    expect(await change('removeAssigneesFromAssignable', alice)).toEqual(['bob']);
  });
});

describe('a mirror', () => {
  let mirrorId;
  const select = (fields, api = admin) => query(api, `{ repository(owner: "upstream", name: "api") { ${fields} } }`);
  const count = async (filter) =>
    (await query(admin, `{ search(type: ISSUE, query: "org:upstream ${filter}") { issueCount } }`)).issueCount;

  beforeAll(async () => {
    const { content } = fixture.github.addContentRepo({ name: 'upstream/api', isPrivate: true });
    content.addComment(content.addThread({ number: 40, user: 'admin', assignees: ['admin', 'foo-'] }), {
      user: null,
      body: 'Ping @admin',
    });
    content.addThread({ number: 7, user: 'dependabot[bot]', pull: { head: 'bump', sha: 'a'.repeat(40) } });
    content.addThread({ number: 9, user: 'renovate[bot]' });
    mirrorId = (await admin.post('/api/v1/mirrors', { target: 'upstream/api' })).body.id;
    await fixture.runJob('content', MirrorSyncJob);
  });

  it("shows GitHub's authors, who never pass for a local account", async () => {
    expect(
      await select(`isMirror viewerPermission
        issue(number: 40) { viewerDidAuthor author { login ... on User { isViewer } } comments(last: 1) { nodes { author { login } } } }
        pullRequest(number: 7) { author { __typename login } mergeable mergeStateStatus reviewDecision }`),
    ).toEqual({
      isMirror: true,
      viewerPermission: 'READ',
      issue: {
        viewerDidAuthor: false,
        author: { login: 'admin', isViewer: false },
        comments: { nodes: [{ author: { login: 'ghost' } }] },
      },
      pullRequest: {
        author: { __typename: 'Bot', login: 'dependabot' },
        mergeable: 'UNKNOWN',
        mergeStateStatus: 'UNKNOWN',
        reviewDecision: null,
      },
    });
    const filters = ['author:admin', 'author:@me', 'mentions:admin', 'mentions:@me', 'author:app/dependabot'];
    expect(await Promise.all(filters.map(count))).toEqual([1, 0, 1, 0, 1]);
    await expect(select('id', alice)).rejects.toThrow('NOT_FOUND');
  });

  it("filters by the names of GitHub's accounts, except that the viewer's login means the viewer", async () => {
    await admin.send('PUT', '/api/v3/repos/upstream/api/collaborators/bob', {});
    const list = async (filter, api) =>
      numbers((await select(`issues(first: 5, filterBy: { ${filter} }) { nodes { number } }`, api)).issues);
    for (const filter of ['createdBy: "admin"', 'assignee: "Admin"', 'mentioned: "admin"'])
      expect([await list(filter, bob), await list(filter, admin)]).toEqual([[40], []]);
    expect(await list('createdBy: "app/renovate"')).toEqual([9]);
  });

  it('refuses writes with the upstream link, until it is detached', async () => {
    const { issue, mirrorUrl } = await select('mirrorUrl issue(number: 40) { id }');
    const close = () => mutate(admin, 'closeIssue', { issueId: issue.id }, 'issue { number state }');
    expect(await close()).toMatchObject(refusal('FORBIDDEN', `read-only mirror. Make changes at ${mirrorUrl}`));
    await admin.post(`/api/v1/mirrors/${mirrorId}/detach`);
    expect(await close()).toEqual({ data: { closeIssue: { issue: { number: 40, state: 'CLOSED' } } } });
    expect(await Promise.all(['mentions:admin', 'mentions:@me'].map(count))).toEqual([1, 0]);
  });
});

describe('requests', () => {
  const nest = (levels) =>
    `{ repository(owner: "a", name: "b") { ${'parent { '.repeat(levels - 2)} id ${'}'.repeat(levels)}`;
  const aliases = (count, field) =>
    range(count)
      .map((index) => `f${index}: ${field}`)
      .join(' ');
  const doublings = range(40).map((index) => `fragment F${index} on User { ...F${index + 1} ...F${index + 1} }`);

  it.each([
    ['a deep query', nest(21), 'MAX_DEPTH_EXCEEDED', '20 levels'],
    ['nested brackets', `{ node(id: ${'['.repeat(9_000)}`, 'MAX_DEPTH_EXCEEDED', '20 levels'],
    [
      'a long document',
      `{ viewer { id } } #${'x'.repeat(500_000)}`,
      'MAX_DOCUMENT_SIZE_EXCEEDED',
      '500,000 characters',
    ],
    ['many tokens', `{ viewer { ${aliases(4_000, 'id')} } }`, 'MAX_DOCUMENT_SIZE_EXCEEDED', '10,000 tokens'],
    [
      'fragments that multiply',
      `{ viewer { ...F0 } } ${doublings.join(' ')} fragment F40 on User { id }`,
      'MAX_DOCUMENT_SIZE_EXCEEDED',
      '5,000 fields',
    ],
    [
      'a large page',
      '{ viewer { repositories(first: 101) { totalCount } } }',
      'EXCESSIVE_PAGINATION',
      'limit of 100 records',
    ],
    [
      'a negative page',
      '{ viewer { repositories(last: -1) { totalCount } } }',
      'EXCESSIVE_PAGINATION',
      'less than zero',
    ],
    [
      'a long argument',
      `{ user(login: "${'a'.repeat(10_000)}") { id } }`,
      'MAX_DOCUMENT_SIZE_EXCEEDED',
      '10,000 characters',
    ],
    ['many ids', `{ nodes(ids: [${'"a",'.repeat(101)}]) { id } }`, 'EXCESSIVE_PAGINATION', '100 ids'],
    [
      'nested pages',
      '{ viewer { repositories(first: 100) { nodes { issues(first: 100) { nodes { comments(last: 100) { nodes { id } } } } } } } }',
      'MAX_NODE_LIMIT_EXCEEDED',
      'limit of 500,000',
    ],
    [
      'many lists',
      `{ viewer { repositories(first: 100) { nodes { ${aliases(100, 'issues { totalCount }')} } } } }`,
      'MAX_NODE_LIMIT_EXCEEDED',
      'limit of 500,000',
    ],
    [
      'many mutations',
      `mutation { ${aliases(50, 'deleteIssue(input: { issueId: "a" }) { clientMutationId }')} }`,
      'MAX_NODE_LIMIT_EXCEEDED',
      'limit of 500,000',
    ],
    [
      'much introspection',
      `{ ${aliases(200, '__schema { types { fields { name args { name } } } }')} }`,
      'MAX_NODE_LIMIT_EXCEEDED',
      'limit of 500,000',
    ],
    [
      'a missing feature',
      'mutation ($input: PinIssueInput!) { pinIssue(input: $input) { clientMutationId } }',
      'NOT_SUPPORTED',
      'pinning issues',
    ],
    ['a subscription', 'subscription { viewer { id } }', 'NOT_SUPPORTED', 'subscriptions'],
  ])('refuses %s before anything runs', async (_, document, type, message) => {
    expect(await graphql(alice, document)).toEqual(refusal(type, message));
  });

  it('allows a query at the limit of depth, and introspection', async () => {
    expect(await graphql(alice, nest(GRAPHQL_LIMITS.depth))).toMatchObject(
      refusal('NOT_FOUND', "Repository with the name 'a/b'"),
    );
    const schema = buildClientSchema((await graphql(viewer, getIntrospectionQuery())).data);
    expect(String(schema.getType('Issue').getFields().databaseId.type)).toBe('Int');
  });

  it('stops a response whose texts are too long', async () => {
    const repo = await createRepo('long');
    await repo.post('/issues', { title: 'Long', body: 'x'.repeat(250_000) });
    await expect(repo.select(`issue(number: 1) { ${aliases(300, 'body')} }`)).rejects.toThrow(
      '52,428,800 characters of text',
    );
  });

  it.each([
    [{}, 'A query attribute must be specified'],
    [{ query: '{ viewer {' }, 'Syntax Error'],
    [{ query: '{ viewer { shoeSize } }' }, "Field 'shoeSize' doesn't exist on type 'User'"],
    [{ query: '{ viewer { ...A } } fragment A on User { ...A }' }, 'within itself'],
    [{ query: 'query A { viewer { id } } query B { viewer { id } }' }, 'Must provide operation name'],
    [{ query: 'query ($login: String!) { user(login: $login) { id } }' }, '"$login"'],
    [
      { query: 'query ($login: String = "bob") { user(login: $login) { id } }', variables: { login: null } },
      'must not be null',
    ],
    [{ query: '{ user(login: "bob") { id } user(login: "alice") { id } }' }, 'Give each an alias'],
    [{ query: '{ user(login: "a\\u0000#b") { id } }' }, 'Could not resolve to a User'],
  ])('answers %j with an error', async (request, message) => {
    expect(await alice.post('/api/graphql', request)).toMatchObject({
      status: 200,
      body: { errors: [{ message: expect.stringContaining(message) }] },
    });
  });

  it('gives the line and the column of each error, and at most 100 errors', async () => {
    const blankLines = '\n'.repeat(100_000);
    const { errors } = await graphql(alice, `${blankLines}{\n  ${aliases(150, 'user(login: "nobody") { id }')} }`);
    expect(errors).toHaveLength(100);
    expect(errors[0]).toMatchObject({ path: ['f0'], locations: [{ line: 100_002, column: 3 }] });
    expect((await graphql(alice, '{\n viewer { shoeSize } }')).errors[0].locations).toEqual([{ line: 2, column: 11 }]);
    expect((await graphql(alice, '{\n }')).errors[0].locations).toEqual([{ line: 2, column: 2 }]);
  });

  it("has GitHub's answers for a wrong token and broken JSON, and takes variables as text", async () => {
    expect(await alice.as('wrong').post('/api/graphql', {})).toMatchObject({
      status: 401,
      body: { message: 'Bad credentials' },
    });
    expect(await alice.post('/api/graphql', '{')).toMatchObject({
      status: 400,
      body: { message: 'Problems parsing JSON' },
    });
    const variables = '{"a":'.repeat(50_000) + `1${'}'.repeat(50_000)}`;
    expect((await alice.post('/api/graphql', { query: '{ viewer { id } }', variables })).status).toBe(422);
    const request = {
      query: 'query A { viewer { id } } query B($of: String!) { user(login: $of) { login } }',
      operationName: 'B',
      variables: '{"of": "BOB"}',
    };
    expect((await alice.post('/api/graphql', request)).body).toEqual({ data: { user: { login: 'bob' } } });
  });

  it('counts each request once, and each refusal by its reason', async () => {
    const read = async () => {
      const samples = await scrape(admin);
      return [
        sumMetric(samples, 'crowsnest_graphql_operations_total', { type: 'query', outcome: 'ok' }) ?? 0,
        sumMetric(samples, 'crowsnest_graphql_refusals_total', { reason: 'max_depth_exceeded' }) ?? 0,
      ];
    };
    const before = await read();
    await query(alice, `{ node(id: "${await getUserId(bob)}") { id } }`);
    await graphql(alice, nest(30));
    expect(await read()).toEqual(before.map((count) => count + 1));
  });
});

describe('what gh and git ask beside GraphQL', () => {
  it('has a root with scopes, and a version', async () => {
    for (const path of ['/api/v3', '/api/v3/'])
      expect((await viewer.get(path)).headers.get('x-oauth-scopes')).toBe('repo, read:org');
    const octokit = createOctokit(viewer);
    expect((await octokit.meta.root()).data.current_user_url).toBe(`${viewer.url}/api/v3/user`);
    expect((await octokit.meta.get()).data.installed_version).toBe('3.18.0');
  });

  it('says that there is no git data', async () => {
    await (await createRepo('no-git')).post('/pulls', { title: 'Pull', head: 'feature' });
    expect(
      await alice.get('/api/v3/repos/alice/no-git/pulls/1', { accept: 'application/vnd.github.v3.diff' }),
    ).toMatchObject({
      status: 406,
      body: { message: expect.stringContaining('no git data') },
    });
    expect(await alice.as(undefined).get('/alice/no-git.git/info/refs?service=git-upload-pack')).toMatchObject({
      status: 404,
      body: expect.stringContaining('no git data'),
    });
  });
});
