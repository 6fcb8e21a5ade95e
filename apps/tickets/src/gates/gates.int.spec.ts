import { cloudEvent, RUN_FINISHED, TOPICS } from '@crowsnest/contracts';
import { ticketKeys } from '@crowsnest/entities';
import { buildRun, Cleanup, injectFault, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { uniq } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import { ReposService } from '../repos/repos.service';
import { RulesStore } from '../storage/rules.store';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, dynamo, owner;
beforeAll(async () => {
  ({ api } = fixture = await TicketsFixture.start(cleanup));
  ({ dynamo } = fixture.service.host);
});
beforeEach(() => void (owner = uniqueName('org')));
afterAll(() => cleanup.run());

const check = async (query = '', scope = `${owner}/*`) =>
  (await api.get(`/api/v1/tickets/check?repo=${scope}&${query}`)).body;
const listFailing = async (query = '', scope = `${owner}/*`) =>
  (await api.get(`/api/v1/workflows/failing?repo=${scope}&${query}`)).body;
const record = (name, fields) => fixture.recordRuns([{ repo: `${owner}/${name}`, ...fields }]);
const getNames = (rows) => rows.map(({ repo }) => repo.split('/')[1]);

function publishFailure(name) {
  const data = buildRun({ repo: `${owner}/${name}`, acceptedAt: fixture.minutesAgo(0) });
  const event = cloudEvent('ingest', name, { type: RUN_FINISHED, time: data.acceptedAt, subject: data.repo, data });
  return fixture.service.publish(TOPICS.workflowRuns, event);
}

/** Holds the store's writes back until the returned function is called. */
function holdWrites() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  injectFault(dynamo, 'TransactWriteItems', 1_000, (input, send) => released.then(() => send(input)));
  return release;
}

/** Asks while `change` happens right after the nth read of the store. Returns nothing if there are fewer reads. */
async function askDuring(nthRead, change, ask) {
  const { transport } = dynamo;
  let [reads, queue] = [0, Promise.resolve()];
  dynamo.transport = async (command) => {
    if (reads >= nthRead) return transport(command);
    // The reads take turns, so that the change falls between two of them.
    return (queue = queue.then(async () => {
      const response = await transport(command);
      if (++reads === nthRead) await change();
      return response;
    }));
  };
  const answer = await ask().finally(() => (dynamo.transport = transport));
  // A background job's call may still be in the queue, and must not make the change during the next test.
  await queue;
  return reads >= nthRead ? answer : undefined;
}

describe.each([
  [
    'the check of tickets',
    async (query, scope) => {
      const { items, backlog } = await check(query, scope);
      return { red: getNames(items), backlog };
    },
  ],
  [
    'the list of failing workflows',
    async (query, scope) => {
      const { failing, backlog } = await listFailing(query, scope);
      return { red: getNames(failing), backlog };
    },
  ],
])('%s', (_, ask) => {
  it('finds what is red, by pattern and by name', async () => {
    await fixture.recordRuns([{ repo: `${owner}-other/api` }, { repo: `${owner}/api` }, { repo: `${owner}/web` }]);
    await record('web', { status: 'success' });
    expect(await ask()).toEqual({ red: ['api'], backlog: 0 });
    expect((await ask('', `${owner.toUpperCase()}/API`)).red).toEqual(['api']);
    expect((await ask('', `${owner}/w*`)).red).toEqual([]);
  });

  it('waits for a failure that was accepted before it, and says so if the wait runs out', async () => {
    const release = holdWrites();
    await publishFailure('api');
    const waiting = ask('wait=90');
    expect(await ask('wait=1').finally(release)).toEqual({ red: [], backlog: 1 });
    expect(await waiting).toEqual({ red: ['api'], backlog: 0 });
  });

  it('does not need the indexes, which can lag', async () => {
    await record('api');
    const fault = injectFault(dynamo, 'Query', 1_000, (input, send) =>
      input.IndexName ? Promise.resolve({ Items: [] }) : send(input),
    );
    expect((await ask().finally(() => (fault.left = 0))).red).toEqual(['api']);
  });

  it.each([
    ['fails again', () => record('m', { runId: '2' })],
    ['is renamed', (repoId) => record('a', { repoId, runId: '2' })],
    ['is merged into another', (repoId) => record('b', { repoId, runId: '2' })],
  ])('finds a red repository that %s between any two reads', async (_, change) => {
    let nthRead = 1;
    for (; ; nthRead++) {
      owner = uniqueName('org');
      const repoId = { host: 'github.com', id: owner };
      await record('b', { workflowName: 'Docs' });
      await record('b', { workflowName: 'Docs', status: 'success' });
      await record('m', { repoId, runId: '1' });
      const answer = await askDuring(nthRead, () => change(repoId), ask);
      if (!answer) break;
      expect([nthRead, answer.red.length > 0]).toEqual([nthRead, true]);
    }
    expect(nthRead).toBeGreaterThan(ticketKeys.failingShards.length);
  });

  it.each([
    ['is renamed', 'a', 'failure'],
    ['is merged into a passing ticket', 'b', 'failure'],
    ['is merged into a passing ticket by a pass of another workflow', 'b', 'success'],
    ['is merged into a resolved ticket', 'c', 'success'],
    ['is merged into one without a ticket', 'd', 'success'],
  ])('finds a red repository that %s after each of the writes', async (_, name, status) => {
    const repoId = { host: 'github.com', id: owner };
    for (const other of ['b', 'c']) await record(other, { workflowName: 'Docs' });
    for (const other of ['b', 'c', 'd']) await record(other, { workflowName: 'Docs', status: 'success' });
    await fixture.patchTicket((await fixture.findTicket(`${owner}/c`)).id, { status: 'done' });
    await record('m', { repoId, runId: '1', workflowName: 'CI' });
    const answers = [];
    const fault = injectFault(dynamo, 'TransactWriteItems', 1_000, async (input, send) => {
      const output = await send(input);
      if (JSON.stringify(input).includes(`${owner}/${name}`)) answers.push(uniq((await ask()).red).join());
      return output;
    });
    await record(name, { repoId, runId: '2', workflowName: 'Lint', status }).finally(() => (fault.left = 0));
    expect(uniq(answers)).toEqual([name]);
  });

  it('finds a red repository that an event of its host has merged into a passing ticket', async () => {
    const repoId = { host: 'github.com', id: owner };
    for (const status of ['failure', 'success']) await record('b', { workflowName: 'Docs', status });
    await record('m', { repoId, workflowName: 'CI' });
    await fixture.service
      .get(ReposService)
      .rename({ repo: `${owner}/b`, repoId, acceptedAt: fixture.minutesAgo(0), via: 'poll' });
    expect((await ask()).red).toEqual(['b']);
  });

  it('goes by a changed rule that has not been applied to the tickets yet', async () => {
    await fixture.putPolicy(`${owner}/*`, { ignoreWorkflows: ['*'] });
    await record('api', { workflowName: 'CI' });
    expect((await ask()).red).toEqual([]);
    const rules = fixture.service.get(RulesStore);
    await rules.replace(
      { scope: `${owner}/*`, changedAt: fixture.minutesAgo(0) },
      undefined,
      (await rules.getWithVersion()).version,
    );
    expect((await ask()).red).toEqual(['api']);
  });
});

describe('the check of tickets', () => {
  it('is green after a resolution, while the workflow still fails', async () => {
    const { id } = await fixture.recordInTurn(`${owner}/api`, {});
    expect((await check()).isGreen).toBe(false);
    await fixture.patchTicket(id, { status: 'done' });
    expect([await check(), (await listFailing()).failingCount]).toEqual([
      { isGreen: true, backlog: 0, items: [], hasMore: false },
      1,
    ]);
  });

  it('is not green while a backlog remains', async () => {
    const release = holdWrites();
    await publishFailure('api');
    expect(await check('wait=0').finally(release)).toMatchObject({ isGreen: false, items: [] });
  });

  it('takes the filters and sorts of a list', async () => {
    await fixture.putPolicy(`${owner}/repo-1`, { team: 'web', priority: 'high' });
    for (const index of range(3)) {
      fixture.clock.advance({ seconds: 1 });
      await record(`repo-${index}`);
    }
    expect(getNames((await check('team=Web')).items)).toEqual(['repo-1']);
    expect(getNames((await check('sort=priority')).items)).toEqual(['repo-1', 'repo-2', 'repo-0']);
    expect(await check('limit=2')).toMatchObject({ isGreen: false, hasMore: true, items: { length: 2 } });
    expect((await check('team=data')).isGreen).toBe(true);
    expect((await api.get('/api/v1/tickets/check?wait=301')).status).toBe(400);
  });
});
