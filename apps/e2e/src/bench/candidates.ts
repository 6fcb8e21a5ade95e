import type { Radar, RadarRepository } from '@crowsnest/contracts';
import { BackfillJob, SourcesJob, SyncJob } from '@crowsnest/momentum';
import { Cleanup } from '@crowsnest/platform';
import { eventually, TestClock } from '@crowsnest/testing';
import { DAY_MS, sleep } from '@crowsnest/utils';
import { AllServicesFixture } from '../cross-service/all-services-fixture';

/** Everything that momentum has asked of GitHub in a day, for the entries too. */
export interface DayOfCalls {
  readonly points: number;
  readonly searches: number;
  readonly restCalls: number;
}

const RADAR_SIZE = 25;
const TIMEOUT_MS = 600_000;

/** One radar follows a search. On the second day, other repositories take off and replace all of its entries. */
export async function measureCandidates(
  count: number,
): Promise<{ firstDay: DayOfCalls; secondDay: DayOfCalls; quietDay: DayOfCalls; firstFillSeconds: number }> {
  return Cleanup.around(async (cleanup) => {
    const clock = TestClock.frozen(Date.UTC(2027, 2, 10, 12));
    const fixture = await AllServicesFixture.open(cleanup, ['momentum'], {}, clock);
    const { api, github } = fixture;
    const toDate = (daysAgo: number): string =>
      new Date(clock.now().getTime() - daysAgo * DAY_MS).toISOString().slice(0, 10);
    const repos = Array.from({ length: count }, (_, index) => {
      const gains = Array.from(
        { length: 60 },
        (_, daysAgo) => [toDate(daysAgo), index < RADAR_SIZE && daysAgo < 5 ? 40 : index % 4] as const,
      );
      return github.addRepo({
        topics: ['bench'],
        createdAt: '2025-01-01T00:00:00Z',
        history: Object.fromEntries(gains),
      });
    });

    const startedAt = performance.now();
    const { id } = (await api.post<Radar>('/api/v1/radars', { name: 'Bench', source: { search: 'topic:bench' } })).body;
    /** Throws unless the radar holds the repositories from this index on, and all of them are synced. */
    const finishDay = async (firstIndex: number): Promise<DayOfCalls> => {
      const expected = new Set(repos.slice(firstIndex, firstIndex + RADAR_SIZE).map((repo) => repo.id));
      await eventually(async () => {
        await fixture.runJob('momentum', SourcesJob);
        await fixture.runJob('momentum', SyncJob);
        const entries = await api.all<RadarRepository>(`/api/v1/radars/${id}/repos`);
        const ready = entries.filter(
          (entry) => expected.has(entry.githubRepoId) && entry.lastReadingAt?.startsWith(toDate(0)),
        );
        if (ready.length < RADAR_SIZE) throw new Error(`Only ${ready.length} of the expected entries are on the radar`);
      });
      await fixture.runJob('momentum', BackfillJob);
      const calls = github.calls.splice(0).filter((call) => !call.endsWith('/graphql'));
      const { points } = github;
      github.points = 0;
      const searches = calls.filter((call) => call.includes('/search/')).length;
      return { points, searches, restCalls: calls.length - searches };
    };
    // The benchmark runs this job itself, so that none of its calls falls into the next day.
    await fixture.get('momentum', BackfillJob)?.stop();
    while ((await api.get<Radar>(`/api/v1/radars/${id}`)).body.repoCount === 0) {
      if (performance.now() - startedAt > TIMEOUT_MS) throw new Error('The radar stays empty');
      await sleep(200);
    }
    const firstFillSeconds = (performance.now() - startedAt) / 1000;
    const firstDay = await finishDay(0);

    for (const repo of repos.slice(RADAR_SIZE, 2 * RADAR_SIZE)) repo.stars += 500;
    clock.advance({ days: 1 });
    const secondDay = await finishDay(RADAR_SIZE);
    clock.advance({ days: 1 });
    return { firstDay, secondDay, quietDay: await finishDay(RADAR_SIZE), firstFillSeconds };
  });
}
