import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture;
beforeAll(async () => void (fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets'])));
afterAll(() => cleanup.run());

describe('recent deliveries', () => {
  it('refuse a wrong cursor', async () => {
    expect((await fixture.api.get('/api/v1/deliveries?cursor=x')).body).toMatchObject({
      status: 400,
      errors: [{ field: 'cursor' }],
    });
  });

  it('say which runs the policy ignores, and are listed without that while the tickets service is down', async () => {
    await fixture.api.send('PUT', '/api/v1/policy?repo=acme/*', { ignoreWorkflows: ['stale*', '77'] });
    for (const workflow of [
      { workflowName: 'Stale issues' },
      { workflowName: 'Docs', workflowId: '77' },
      { workflowName: 'CI' },
    ])
      await fixture.api.report({ repo: 'acme/api', status: 'failure', ...workflow });
    const list = async () =>
      (await fixture.api.all('/api/v1/deliveries')).map(({ workflowName, isIgnoredByPolicy }) => [
        workflowName,
        isIgnoredByPolicy,
      ]);
    expect(await list()).toEqual([
      ['CI', false],
      ['Docs', true],
      ['Stale issues', true],
    ]);

    await fixture.stop('tickets');
    await fixture.start();
    expect(await list()).toEqual([
      ['CI', undefined],
      ['Docs', undefined],
      ['Stale issues', undefined],
    ]);
  });
});
