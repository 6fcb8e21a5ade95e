import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture;
beforeAll(async () => void (fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets'])));
afterAll(() => cleanup.run());

const cli = (...args) =>
  new Installation(cleanup).run(args, { CROWSNEST_URL: fixture.api.url, CROWSNEST_TOKEN: fixture.api.token });
const askBoth = (repo, wait) =>
  Promise.all([cli('gate', repo, '--wait', wait), cli('tickets', '--check', '--repo', repo, '--wait', wait)]);

describe('`gate` and `tickets --check`', () => {
  it("fail while a producer's report waits in its topic, and then go by it", async () => {
    await fixture.api.report({ repo: 'acme/api', status: 'success' });
    expect(await askBoth('acme/a*', '90')).toMatchObject([{ code: 0 }, { code: 0, stdout: 'Nothing is red.\n' }]);

    await fixture.stop('ingest');
    const value = Buffer.from('{"repo":"acme/api","status":"failure"}');
    await fixture.host.bus.publish(TOPICS.workflowEvents, [{ key: null, value }]);
    expect(await cli('tickets', '--check', '--repo', 'acme/a*', '--wait', '1')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('1 earlier event has not been applied yet'),
    });

    await fixture.start('ingest');
    const red = { code: 1, stdout: expect.stringContaining('acme/api'), stderr: '' };
    expect(await askBoth('acme/a*', '90')).toMatchObject([red, red]);
  });

  it('list more red tickets than one answer holds', async () => {
    await fixture.api.report(range(130).map((index) => ({ repo: `many/repo-${index}`, status: 'failure' })));
    const { code, stdout } = await cli('tickets', '--check', '--repo', 'many/*', '--json', '--wait', '90');
    expect([code, JSON.parse(stdout).length]).toEqual([1, 130]);
  });

  it('reject a wait that is too long, or that would have no effect', async () => {
    expect(await cli('gate', 'acme/api', '--wait', '301')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('0 to 300'),
    });
    expect(await cli('tickets', '--wait', '5')).toMatchObject({ code: 2, stderr: '--wait needs --check.\n' });
  });
});
