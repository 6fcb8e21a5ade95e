import { Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, owner, repo;
beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
});
beforeEach(() => {
  owner = uniqueName('owner');
  repo = `${owner}/api`;
});
afterAll(() => cleanup.run());

const passes = (workflowName, number) => ({
  status: 'success',
  workflowName,
  runNumber: number,
  runId: String(number),
  finishedAt: fixture.minutesAgo(100 - number),
});
const record = (...runs) => fixture.recordInTurn(repo, ...runs);
const patch = async (body) => (await fixture.patchTicket((await fixture.findTicket(repo)).id, body)).body;
const getStatusAndRedNames = ({ status, redWorkflows }) => [
  status,
  ...redWorkflows.map(({ workflowName }) => workflowName),
];

describe('expectRuns', () => {
  const afterMinutes = async (minutes) => {
    fixture.clock.advance({ minutes });
    await fixture.fireTimers();
    return fixture.findTicket(repo);
  };

  it('opens the ticket once per silence', async () => {
    await fixture.putPolicy(`${owner}/*`, { autoResolve: true, expectRuns: { 'Night*': '2h' } });
    await record(passes('Nightly', 1));
    expect(await afterMinutes(100)).toBeUndefined();
    await record(passes('Nightly', 2));
    expect(await afterMinutes(100)).toBeUndefined();
    expect(await afterMinutes(30)).toMatchObject({
      status: 'open',
      message: expect.stringContaining('Nightly has reported nothing for 2 h'),
      redWorkflows: [{ isSilent: true }],
    });
    expect((await afterMinutes(500)).occurrenceCount).toBe(1);
    expect((await record(passes('Nightly', 3))).status).toBe('done');
    expect(await afterMinutes(130)).toMatchObject({ status: 'open', occurrenceCount: 2 });
    await patch({ status: 'done' });
    expect(await afterMinutes(500)).toMatchObject({ status: 'done', occurrenceCount: 2 });
  });

  it('clears a missed run when its deadline is extended, until the new deadline passes', async () => {
    const expectWithin = (Nightly) => fixture.putPolicy(repo, { autoResolve: true, expectRuns: { Nightly } });
    await expectWithin('1h');
    await record(passes('Nightly', 1));
    expect((await afterMinutes(130)).status).toBe('open');
    await expectWithin('2h');
    expect(await api.waitForTicket(repo)).toMatchObject({ status: 'open', occurrenceCount: 1 });
    await expectWithin('5h');
    expect(await api.waitForTicket(repo)).toMatchObject({ status: 'done', redSince: null });
    expect(await fixture.listWorkflows(repo)).toContainEqual(
      expect.objectContaining({ workflowName: 'Nightly', isRed: false, isSilent: false }),
    );
    expect((await afterMinutes(100)).status).toBe('done');
    expect(await afterMinutes(100)).toMatchObject({ status: 'open', occurrenceCount: 2 });
  });

  it('waits for a workflow that has never run, where a rule names it and its repository', async () => {
    await fixture.putPolicy(repo, { autoResolve: true, expectRuns: [{ workflow: 'Backup', within: 'PT1H' }] });
    expect(await afterMinutes(50)).toBeUndefined();
    expect(getStatusAndRedNames(await afterMinutes(10))).toEqual(['open', 'Backup']);
    expect((await record(passes('backup', 1))).status).toBe('done');
  });
});
