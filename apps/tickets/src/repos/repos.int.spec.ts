import { randomUUID } from 'node:crypto';
import { Cleanup } from '@crowsnest/testing';
import { afterAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit';
import { TicketsFixture } from '../testing/tickets-fixture';
import { ReposService } from './repos.service';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

describe('a command for each of many repositories', () => {
  it('is executed once for each known one, while runs change some of them', async () => {
    const fixture = await TicketsFixture.start(cleanup);
    const repos = range(130).map((index) => `acme/repo-${index}`);
    await fixture.recordRuns(repos.map((repo) => ({ repo, runId: '1' })));
    const ids = (await fixture.api.tickets()).map(({ id }) => id);
    const link = (number) => (at) => ({
      type: 'syncDiscussion',
      discussion: { repo: 'crowsnest/incidents', number },
      cause: { at, actor: null, via: 'discussion' },
    });

    const commands = new Map([randomUUID(), ...ids].map((id, index) => [id, link(index)]));
    const [decisions] = await Promise.all([
      fixture.service.get(ReposService).executeEach(commands),
      fixture.recordRuns(repos.filter((_, index) => index % 2).map((repo) => ({ repo, runId: '2' }))),
    ]);

    expect(decisions.map(({ state }) => state.id).sort()).toEqual(ids.toSorted());
    const tickets = await fixture.api.tickets();
    expect(tickets.filter(({ id, discussion }) => discussion?.number !== ids.indexOf(id) + 1)).toEqual([]);
    expect(tickets.filter(({ occurrenceCount }) => occurrenceCount === 2)).toHaveLength(65);
  });
});
