import { Cleanup, sendGithubWebhook } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { IngestFixture } from '../testing/ingest-fixture';

const cleanup = new Cleanup();
let api;
beforeAll(async () => void ({ api } = await IngestFixture.start(cleanup)));
afterAll(() => cleanup.run());

describe('recent deliveries', () => {
  it('keep the last 500, which bad signatures cannot crowd out', async () => {
    for (let number = 0; number < 1_020; number++) await api.report({ repo: `heap/${number}`, status: 'skipped' });
    for (let sent = 0; sent < 20; sent++) await sendGithubWebhook(api, 'guess', {});
    const listed = await api.all('/api/v1/deliveries');
    expect([listed.length, listed[0].outcome, listed[1].repos, listed.at(-1).repos]).toEqual([
      500,
      'refused',
      ['heap/1019'],
      ['heap/521'],
    ]);
    expect(await api.all('/api/v1/deliveries?repo=HEAP/700')).toMatchObject([{ outcome: 'ignored', via: 'api' }]);
  });
});
