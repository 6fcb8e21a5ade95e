import { join } from 'node:path';
import { Cleanup, Installation, waitUntilReady } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe("the compose file's one-off commands", () => {
  it('back up stopped services, and restore them on new engines', async () => {
    const [old, fresh] = [new Installation(cleanup), new Installation(cleanup)];
    const { api, program, ...backends } = await old.serveAll();
    await waitUntilReady(api);
    await api.report({ repo: 'acme/api', status: 'failure' });
    const ticket = await api.waitForDiscussedTicket('acme/api');
    const { body: radar } = await api.post('/api/v1/radars', { name: 'Tools' });
    await Promise.all([{ program }, ...Object.values(backends)].map((server) => server.program.stop('SIGTERM')));

    expect(await old.runOneOff(['backup', 'monday.backup'])).toMatchObject({ code: 0 });
    expect(await fresh.runOneOff(['restore', join(old.home, 'monday.backup')])).toMatchObject({ code: 0 });

    const restored = await fresh.start();
    expect(await restored.tickets()).toMatchObject([{ id: ticket.id, occurrenceCount: 1 }]);
    expect(await restored.all('/api/v1/radars')).toMatchObject([{ id: radar.id, name: 'Tools' }]);
  });
});
