import { randomUUID } from 'node:crypto';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { startService } from '@crowsnest/platform';
import {
  buildRun,
  Cleanup,
  eventually,
  injectFault,
  loseResponse,
  openTestHost,
  parseRecords,
  recordTopic,
} from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { ticketsService } from '../app.module';
import { ListsService } from '../lists/lists.service';
import { HistoryStore } from '../storage/history.store';
import { TicketEditsService } from '../tickets/ticket-edits.service';
import { TicketsService } from '../tickets/tickets.service';
import { WorkflowsService } from '../workflows/workflows.service';
import { RunsService } from './runs.service';

const cleanup = new Cleanup();
let host, one, two, owner;

/** The service as one process has it, with caches of its own. */
async function startReplica() {
  const { get } = await startService(ticketsService, host);
  const [runs, tickets, lists, edits, history, workflows] = [
    RunsService,
    TicketsService,
    ListsService,
    TicketEditsService,
    HistoryStore,
    WorkflowsService,
  ].map(get);
  return { apply: runs.apply.bind(runs), tickets, lists, edits, history, workflows };
}

beforeAll(async () => {
  host = await openTestHost(cleanup);
  [one, two] = [await startReplica(), await startReplica()];
});
beforeEach(() => void (owner = randomUUID()));
afterAll(() => cleanup.run());

const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
const run = ({ name = 'api', id, ...fields } = {}) =>
  buildRun({ repo: `${owner}/${name}`, repoId: id && { host: owner, id }, ...fields });
const numbered = (number, fields) => run({ runId: String(number), finishedAt: at(number), ...fields });
const findTickets = async (name = 'api') => (await one.lists.list({ repo: `${owner}/${name}`, limit: 100 })).items;
const getCounts = async (name) => (await findTickets(name)).map(({ occurrenceCount }) => occurrenceCount);
const listWorkflows = async (name = 'api', limit = 100) =>
  (await one.workflows.list({ repo: `${owner}/${name}`, limit })).items;
const setStatus = (id, status, on = one) => on.edits.update(id, { status }, { caller: { login: 'mona' } });
const getHistory = async (id) => (await one.tickets.listHistory(id, { limit: 1_000 })).items;
const range = (length) => Array.from({ length }, (_, index) => index);

async function inTurn(...runs) {
  for (const next of runs) await one.apply([next]);
}

describe('against a simple model', () => {
  const names = ['api', 'web'];
  const workflowNames = ['CI', 'Deploy'];
  const report = fc.record({
    name: fc.constantFrom('api', 'API', 'web'),
    workflowName: fc.constantFrom(...workflowNames),
    number: fc.integer({ min: 1, max: 6 }),
    runAttempt: fc.integer({ min: 1, max: 2 }),
    status: fc.constantFrom('failure', 'success'),
  });
  const action = fc.oneof(
    { weight: 3, arbitrary: fc.record({ reports: fc.array(report, { maxLength: 30, size: 'max' }) }) },
    fc.record({ name: fc.constantFrom(...names), status: fc.constantFrom('open', 'done') }),
  );
  const secondOf = ({ number, runAttempt, workflowName }) =>
    100 * number + 10 * runAttempt + workflowNames.indexOf(workflowName);

  function modelReport(model, { name, ...report }) {
    const repo = model[name.toLowerCase()];
    const [key, second] = [JSON.stringify(report), secondOf(report)];
    if (repo.seen.has(key)) return;
    repo.seen.add(key);
    const known = repo.workflows[report.workflowName]?.second ?? 0;
    // Within one run and attempt, a failure stands.
    if (second > known || (second === known && report.status === 'failure'))
      repo.workflows[report.workflowName] = { second, status: report.status };
    if (report.status === 'success') return;
    repo.ticket = {
      status: 'open',
      count: (repo.ticket?.count ?? 0) + 1,
      second: Math.max(second, repo.ticket?.second ?? 0),
    };
  }

  it('any reports, repeats, resolves and replicas give the same tickets and workflows', async () => {
    const property = fc.asyncProperty(fc.array(fc.tuple(action, fc.boolean()), { maxLength: 12 }), async (steps) => {
      owner = randomUUID();
      const model = Object.fromEntries(names.map((name) => [name, { seen: new Set(), workflows: {} }]));
      for (const [{ reports, name, status }, isSecond] of steps) {
        const acting = isSecond ? two : one;
        if (reports) {
          for (const next of reports) modelReport(model, next);
          const toRun = ({ number, ...rest }, second = secondOf({ number, ...rest })) =>
            run({ ...rest, runId: String(number), runNumber: number, finishedAt: at(second), message: String(second) });
          await acting.apply(reports.map((next) => toRun(next)));
        } else if (model[name].ticket) {
          model[name].ticket.status = status;
          await setStatus((await findTickets(name))[0].id, status, acting);
        }
      }
      for (const [name, { ticket, workflows }] of Object.entries(model)) {
        const tickets = (await findTickets(name)).map((found) => ({
          status: found.status,
          count: found.occurrenceCount,
          second: Number(found.message),
        }));
        expect(tickets).toEqual(ticket ? [ticket] : []);
        expect(
          (await listWorkflows(name)).map((found) => [found.workflowName, found.status, found.finishedAt]),
        ).toEqual(
          Object.entries(workflows)
            .sort()
            .map(([workflow, { status, second }]) => [workflow, status, at(second)]),
        );
      }
    });
    await fc.assert(property, { seed: 20_261_201, numRuns: 60 });
  });

  it('repositories that trade names keep their own counts, under their newest names', async () => {
    const pool = ['a', 'b', 'c'];
    const truth = fc.array(fc.record({ id: fc.constantFrom('1', '2', '3'), name: fc.constantFrom(...pool) }), {
      minLength: 1,
      maxLength: 12,
    });
    const arrivals = fc.array(fc.tuple(fc.array(fc.nat(11), { minLength: 1, maxLength: 4 }), fc.boolean()), {
      maxLength: 15,
    });
    const property = fc.asyncProperty(truth, arrivals, async (facts, batches) => {
      owner = randomUUID();
      const arrived = new Set();
      for (const [picks, isSecond] of batches) {
        const numbers = picks.map((pick) => pick % facts.length);
        for (const number of numbers) arrived.add(number);
        await (isSecond ? two : one).apply(
          numbers.map((number) => numbered(number, { ...facts[number], message: facts[number].id })),
        );
      }
      const expected = {};
      for (const number of [...arrived].sort((a, b) => a - b)) {
        const { id, name } = facts[number];
        expected[id] = [id, `${owner}/${name}`, (expected[id]?.[2] ?? 0) + 1];
      }
      const tickets = (await Promise.all(pool.map((name) => findTickets(name)))).flat();
      expect(tickets.map((found) => [found.message, found.repo, found.occurrenceCount]).sort()).toEqual(
        Object.values(expected),
      );
    });
    await fc.assert(property, { seed: 20_261_202, numRuns: 80 });
  });
});

describe('a run', () => {
  it.each([
    [2, { source: 'jenkins', workflowName: 'Build' }, { source: 'jenkins', workflowName: 'Deploy' }],
    [1, { source: 'github-actions', workflowName: 'CI' }, { source: 'github-actions', workflowId: '3' }],
    [1, { source: 'gitlab-ci', workflowName: 'main' }, { source: 'gitlab-ci' }],
    [2, { source: 'github-actions' }, { source: 'gitlab-ci' }],
    [2, { runAttempt: 1 }, { runAttempt: 2 }],
    [1, { workflowName: 'CI' }, { workflowName: 'CI', workflowId: '3' }],
    [1, { workflowName: 'Deploy abc', workflowId: '3' }, { workflowName: 'Deploy def', workflowId: '3' }],
    [2, { workflowName: 'CI', workflowId: '3' }, { workflowName: 'CI', workflowId: '4' }],
    [1, { via: 'api' }, { via: 'github-webhook', id: '7' }],
    [1, { runId: undefined, reportId: 'same' }, { runId: undefined, reportId: 'same' }],
    [2, { runId: undefined }, { runId: undefined }],
    [2, { isAttemptUnknown: true }, { isAttemptUnknown: true, finishedAt: at(2) }],
    [1, { isAttemptUnknown: true }, { isAttemptUnknown: true }],
    [2, { source: 'jenkins', queueId: '1' }, { source: 'jenkins', queueId: '2' }],
    [1, { source: 'jenkins', queueId: '1' }, { source: 'jenkins' }],
    [1, { source: 'gitlab-ci', finishedAt: undefined }, { source: 'gitlab-ci', isAttemptUnknown: true }],
  ])('counts %i times as %j and %j, in either order', async (count, first, second) => {
    await inTurn(numbered(1, first), numbered(1, second));
    await inTurn(numbered(1, { ...second, name: 'web', id: undefined }), numbered(1, { ...first, name: 'web' }));
    expect([await getCounts('api'), await getCounts('web')]).toEqual([[count], [count]]);
  });

  it.each(['j12', '1j2', '12j', 'j112j21'])(
    "that is reported from inside its job stands for one of the webhook's two attempts, in the order %s",
    async (order) => {
      const attempt = (second) => ({ isAttemptUnknown: true, finishedAt: at(second) });
      const reports = { j: { finishedAt: undefined }, 1: attempt(1), 2: attempt(2) };
      await inTurn(...[...order].map((which) => numbered(1, { source: 'gitlab-ci', ...reports[which] })));
      expect(await getCounts()).toEqual([2]);
    },
  );

  it.each([
    ['numbers', (number) => String(number)],
    ['64-bit numbers', (number) => String(2n ** 63n + BigInt(number))],
    ['text', (number) => `build-${number}`],
  ])('is remembered for 35 days behind hundreds of others, with %s for ids', async (_, idOf) => {
    const start = Date.now();
    const runs = range(400).map((number) => run({ runId: idOf(number) }));
    await one.apply(runs.slice(0, 10), new Date(start));
    await one.apply(runs.slice(10, 390), new Date(start + 0.9 * DAY_MS));
    await one.apply(runs.slice(390), new Date(start + 20 * DAY_MS));
    await two.apply(runs, new Date(start + 35 * DAY_MS));
    expect(await getCounts()).toEqual([400]);
  });

  it('keeps its place in a batch, whether or not it gives an id', async () => {
    const acceptedAt = new Date().toISOString();
    await one.apply(
      [{ runId: '1' }, { runId: '2', id: '7' }, { runId: '3', status: 'success' }].map((fields) =>
        run({ acceptedAt, ...fields }),
      ),
    );
    expect(await listWorkflows()).toMatchObject([{ runId: '3', status: 'success' }]);
  });

  it('fits the keys with the longest host and repository id', async () => {
    await inTurn({ ...run(), repoId: { host: '😀'.repeat(255), id: '語'.repeat(255) } });
    expect(await getCounts()).toEqual([1]);
  });

  it('counts once if the response to its commit is lost', async () => {
    await inTurn(numbered(1));
    injectFault(host.dynamo, 'TransactWriteItems', 1, loseResponse);
    await expect(one.apply([numbered(2)])).rejects.toThrow('unavailable');
    await inTurn(numbered(2), numbered(3));
    expect(await getCounts()).toEqual([3]);
  });

  it('fits the store with every field at its largest, in a full batch', async () => {
    const wide = (number, length = 250) => `${number}${'😀'.repeat(length)}`;
    const largest = (number) => ({
      ...Object.fromEntries(
        ['runId', 'workflowName', 'workflowId', 'branch', 'commit'].map((field) => [field, wide(number)]),
      ),
      message: wide('', 4_000),
      runUrl: `https://ci.example/${'x'.repeat(1_980)}`,
    });
    await one.apply(range(220).map((number) => run(largest(number))));
    expect(await getCounts()).toEqual([220]);
  });
});

describe('workflow state', () => {
  it('ranks by run number before time, and matches a workflow without an id by its name', async () => {
    await inTurn(
      run({ workflowName: 'CI', runNumber: 9, status: 'success', finishedAt: at(1) }),
      run({ workflowName: 'CI', workflowId: '3', runNumber: 8, finishedAt: at(2) }),
    );
    expect(await listWorkflows()).toMatchObject([
      { workflowId: '3', workflowName: 'CI', status: 'success', runNumber: 9 },
    ]);
  });

  it('holds 200 workflows, and forgets green ones before red', async () => {
    const green = range(250).map((number) => run({ workflowName: `green ${number}`, status: 'success' }));
    await one.apply([run({ workflowName: 'red' }), ...green]);
    const names = (await listWorkflows('api', 1_000)).map(({ workflowName }) => workflowName);
    expect(names).toHaveLength(200);
    expect(names).toEqual(expect.arrayContaining(['red', 'green 249']));
  });
});

describe('a rename', () => {
  it('keeps the ticket, also for reports that still use the old name', async () => {
    await inTurn(numbered(1, { id: '7', name: 'old' }));
    const [{ id }] = await findTickets('old');
    await inTurn(
      numbered(3, { id: '7', name: 'New' }),
      numbered(2, { id: '7', name: 'old' }),
      numbered(4, { name: 'old' }),
    );
    expect(await findTickets('new')).toMatchObject([
      {
        id,
        repo: `${owner}/New`,
        fingerprint: `${owner}/new`,
        title: `${owner}/New workflow failing`,
        occurrenceCount: 4,
      },
    ]);
    expect(await findTickets('old')).toEqual([]);
  });

  it('merges into the ticket that already has the new name', async () => {
    const [before, after] = [numbered(1, { id: '7', name: 'old' }), numbered(2, { name: 'new' })];
    await inTurn(before, after);
    const [[gone], [target]] = [await findTickets('old'), await findTickets('new')];
    await inTurn(numbered(3, { id: '7', name: 'new' }), before, after);
    expect(await findTickets('new')).toMatchObject([{ id: target.id, status: 'open', occurrenceCount: 2 }]);
    expect(await one.tickets.get(gone.id)).toMatchObject({ status: 'done', mergedInto: target.id, occurrenceCount: 1 });
    await expect(setStatus(gone.id, 'open')).rejects.toThrow(`merged into ${target.id}`);
  });

  it('leaves no unresolved failure without an open ticket', async () => {
    await inTurn(numbered(1, { id: '7', name: 'old' }), numbered(2, { name: 'new' }));
    await setStatus((await findTickets('new'))[0].id, 'done');
    await inTurn(numbered(3, { id: '7', name: 'new', status: 'success' }));
    expect(await findTickets('new')).toMatchObject([{ status: 'open' }]);
  });

  it('is not assumed for a known name with a different id', async () => {
    await inTurn(numbered(1, { id: '7' }), numbered(2, { id: '7' }), numbered(3, { id: '8' }), numbered(2));
    expect((await getCounts()).sort()).toEqual([1, 2]);
  });

  it("is not applied for a token whose patterns exclude the repository's name", async () => {
    await inTurn(numbered(1, { id: '7', name: 'guarded' }));
    await inTurn(numbered(2, { id: '7', name: 'mine', allowedRepos: [`${owner}/mine`] }));
    expect([await getCounts('guarded'), await getCounts('mine')]).toEqual([[1], [1]]);
  });
});

describe('racing replicas', () => {
  it('open one ticket, and count each run once', async () => {
    const replicas = [one, two, await startReplica(), await startReplica()];
    for (const number of range(10)) {
      await Promise.all(
        replicas.map((racer, place) =>
          racer.apply([numbered(number, { name: place % 2 ? 'API' : 'api' }), numbered(100 + 4 * number + place)]),
        ),
      );
    }
    expect(await getCounts()).toEqual([50]);
  });

  it('lose neither a resolve nor a failure, and publish each change in order', async () => {
    const published = recordTopic(host.bus, TOPICS.ticketEvents, cleanup);
    await inTurn(numbered(0));
    const [{ id }] = await findTickets();
    for (const number of range(15)) {
      await setStatus(id, 'open');
      await Promise.all([setStatus(id, 'done', two), one.apply([numbered(number + 1)])]);
    }

    const ticket = await one.tickets.get(id);
    const history = (await getHistory(id)).reverse();
    expect(ticket).toMatchObject({ occurrenceCount: 16, status: history.at(-1).type === 'resolved' ? 'done' : 'open' });
    expect(history.filter(({ type, actor }) => type === 'resolved' && actor === 'mona')).toHaveLength(15);
    expect(history.map(({ version }) => version)).toEqual(range(ticket.version).map((index) => index + 1));
    await eventually(() => {
      const events = parseRecords(published)
        .filter(({ subject }) => subject === id)
        .map((event) => ticketEventSchema.parse(event));
      expect([...new Map(events.map(({ subjectsequence, data }) => [subjectsequence, data.change])).values()]).toEqual(
        history,
      );
    });
  });
});

describe('history', () => {
  it('is kept for 400 days', async () => {
    await inTurn(run());
    const [{ id }] = await findTickets();
    const after = (days) => one.history.listBefore(id, 99, 10, new Date(Date.now() + days * DAY_MS));
    expect([(await after(399.9)).length, (await after(400.1)).length]).toEqual([1, 0]);
  });
});
