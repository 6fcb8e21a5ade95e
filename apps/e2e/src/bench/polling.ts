import { Cleanup, eventually } from '@crowsnest/testing';
import { IngestTicketsFixture } from '../cross-service/ingest-tickets-fixture';

export interface PollingMeasurement {
  readonly firstPoll: number;
  /** This includes the first poll. */
  readonly charged: number;
  readonly free: number;
  readonly limit: number;
  /** Calls that are charged for one new run. */
  readonly perPass: number;
  readonly perFailure: number;
}

const RUNS_MEASURED = 100;

/** One repository in ten is red. Nothing runs during the hour, in which each is polled every minute. */
export async function measureQuietHour(repos: number): Promise<PollingMeasurement> {
  return Cleanup.around(async (cleanup) => {
    const fixture = await IngestTicketsFixture.open(cleanup);
    const { github, api } = fixture;
    const all = Array.from({ length: repos }, () => github.addRepo());
    for (const [number, repo] of all.entries()) {
      for (const conclusion of ['success', 'success', number % 10 ? 'success' : 'failure'])
        github.addRun(repo, conclusion);
    }
    await api.post('/api/v1/watches', { target: 'acme/*' });
    await fixture.poll();
    await fixture.poll();
    const firstPoll = github.charged;
    await eventually(async () => {
      const { length } = await api.tickets('red=true');
      if (length !== Math.ceil(repos / 10)) throw new Error(`${length} repositories are red`);
    });
    for (let minute = 2; minute < 60; minute++) await fixture.poll();
    const [watch] = await api.all<{ lastPolledAt: string }>('/api/v1/watches');
    if (!watch || watch.lastPolledAt < fixture.minutesAgo(2))
      throw new Error(`The watch has fallen behind: ${JSON.stringify(watch)}`);
    const hour = { firstPoll, charged: github.charged, free: github.calls.length - github.charged };

    const callsPerRun = async (conclusion: string): Promise<number> => {
      const before = github.charged;
      const busy = all.slice(0, RUNS_MEASURED);
      for (const repo of busy) github.addRun(repo, conclusion);
      for (let minute = 0; minute < 3; minute++) await fixture.poll();
      return (github.charged - before) / busy.length;
    };
    const perPass = await callsPerRun('success');
    const perFailure = await callsPerRun('failure');
    return { ...hour, limit: github.hourlyLimit, perPass, perFailure };
  });
}
