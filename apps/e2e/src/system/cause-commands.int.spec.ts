import { causeOutage, Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
const installation = new Installation(cleanup);
let api;
beforeAll(async () => void (api = await installation.start()));
afterAll(() => cleanup.run());

const crowsnest = (line) => installation.run(line.split(' '), { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token });
const print = async (line) => (await crowsnest(line)).stdout;

describe('the CLI', () => {
  it('lists, shows and changes a cause, found by a part of its title', async () => {
    const { id } = await causeOutage(api, 'acme');
    expect(await print('causes')).toMatch(
      new RegExp(`${id.slice(0, 8)} +open +3 +3 +0 .*mirror.acme.example cannot be reached`),
    );
    await crowsnest('cause set MIRROR.acme --note Restoring');
    expect(await print(`cause show ${id.slice(0, 8)}`)).toMatch(/Note: Restoring\n[^]*> 2 +curl[^]*acme\/repo-3 +red/);
    expect(await crowsnest('tickets --cause dns')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no cause dns[^]*mirror.acme/),
    });

    await crowsnest('policy set acme/* --allow-reruns');
    await eventually(async () =>
      expect(await crowsnest('cause rerun mirror.acme --yes')).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/acme\/repo-1: refused. Only runs of GitHub/),
      }),
    );
    expect(await print('cause resolve mirror.acme')).toBe('Resolved 3 tickets.\n');
  });

  it('filters and sorts tickets, marks flaky ones, and changes those that match a pattern', async () => {
    await crowsnest('policy set shop/web-b --priority critical');
    const run = (name, status, runId, runAttempt = 1) => ({
      repo: `shop/${name}`,
      status,
      runId,
      runNumber: runId,
      runAttempt,
    });
    await api.report([
      run('web-b', 'failure', 1),
      run('api', 'failure', 1),
      run('web-a', 'failure', 1),
      run('web-a', 'success', 1, 2),
      run('web-a', 'failure', 2),
    ]);
    await Promise.all([
      api.waitForTicket('shop/web-a', 2),
      api.waitForTicket('shop/web-b'),
      api.waitForTicket('shop/api'),
    ]);
    expect(await print('tickets --search web- --sort priority')).toMatch(
      /\nshop\/web-b +open, critical .*\nshop\/web-a +open, flaky .*\n$/,
    );
    expect(JSON.parse(await print('tickets --flaky --red --json'))).toMatchObject([{ repo: 'shop/web-a' }]);

    expect(await crowsnest('resolve shop/web-* nobody/*')).toMatchObject({
      code: 1,
      stderr: 'No open ticket matches nobody/*.\n',
    });
    expect(JSON.parse(await print('resolve shop/web-* --json'))).toHaveLength(2);
    expect(await api.tickets('owner=shop&status=open')).toMatchObject([{ repo: 'shop/api' }]);
  });
});
