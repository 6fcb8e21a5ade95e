import { Cleanup } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';
import { RetentionJob } from './retention.job';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe('retention', () => {
  it('keeps metrics for 90 days, releases for good, and a repository for 90 days off every radar', async () => {
    const fixture = await MomentumFixture.start(cleanup);
    const { api, radar, track } = await fixture.createRadarOwner();
    const [kept, dropped] = [
      fixture.github.addRepo({ releases: [{ id: 1, tag: 'v1', publishedAt: '2020-01-01T00:00:00Z' }] }),
      fixture.github.addRepo(),
    ];
    for (const { id } of [kept, dropped]) await track(id);
    const csv = ['date,repo,stars', ...[-91, -90].map((days) => `${fixture.date(days)},${kept.name},900`)].join('\n');
    expect((await fixture.admin.post('/api/v1/star-metrics/import', csv)).body).toMatchObject({
      rows: 1,
      skipped: 1,
      message: expect.stringContaining('CROWSNEST_METRIC_RETENTION_DAYS'),
    });
    await api.send('DELETE', `${radar}/repos/${dropped.id}`);

    const after = async (days) => {
      fixture.clock.advance({ days });
      await fixture.service.runJob(RetentionJob);
      const lengths = ['stars', 'issues', 'releases'].map(
        async (name) => (await api.all(`/api/v1/repositories/${kept.id}/${name}`)).length,
      );
      return [
        ...(await Promise.all(lengths)),
        (await api.all('/api/v1/repositories')).length,
        (await fixture.query('SELECT * FROM repo_cache')).length,
      ];
    };
    expect([await after(0), await after(7), await after(83), await after(2)]).toEqual([
      [2, 1, 1, 2, 2],
      [1, 1, 1, 2, 2],
      [1, 1, 1, 2, 0],
      [0, 0, 1, 1, 0],
    ]);
  });
});
