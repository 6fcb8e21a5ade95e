import { Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const repos = Array.from({ length: 20 }, (_, number) => `acme/repo-${number}`);

describe('on the embedded engines, under load', () => {
  it('SIGTERM and SIGKILL lose no accepted event and double none', async () => {
    const installation = new Installation(cleanup);
    const [sent, accepted] = [new Set(), new Set()];

    // Without a run id, only the record's position on the bus distinguishes a redelivery from a new report.
    async function sendUntilRefused(api) {
      while (sent.size < 100_000) {
        const events = repos.slice(sent.size % 17).map((repo) => {
          const message = `event ${sent.size}`;
          sent.add(message);
          return { repo, status: 'failure', message };
        });
        const answer = await api.report(events).catch(() => undefined);
        if (answer?.status !== 202) return;
        for (const { message } of events) accepted.add(message);
      }
    }

    for (const [index, signal] of ['SIGKILL', 'SIGKILL', 'SIGTERM', 'SIGKILL', 'SIGKILL'].entries()) {
      const { program, api } = await installation.up();
      const goal = accepted.size + 300 * (index + 1);
      const load = Promise.all(Array.from({ length: 6 }, () => sendUntilRefused(api)));
      await eventually(() => expect(accepted.size).toBeGreaterThan(goal));
      expect((await program.stop(signal)).code).toBe(signal === 'SIGTERM' ? 0 : null);
      await load;
    }

    const { api } = await installation.up();
    await Promise.all(repos.map((repo) => api.waitUntilApplied(repo)));
    const tickets = await api.tickets();
    const histories = await Promise.all(tickets.map(({ id }) => api.all(`/api/v1/tickets/${id}/history`)));
    const counted = histories.flat().map(({ run }) => run.message);
    const distinct = new Set(counted);
    expect(tickets.map(({ repo }) => repo).sort()).toEqual([...repos].sort());
    expect(tickets.map(({ occurrenceCount }) => occurrenceCount)).toEqual(histories.map(({ length }) => length));
    expect([...accepted].filter((message) => !distinct.has(message))).toEqual([]);
    expect(counted).toHaveLength(distinct.size);
  });
});
