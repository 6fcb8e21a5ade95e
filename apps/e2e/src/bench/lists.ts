/** Times filtered lists in a fleet, and in one of ten times the size. The matches are always the oldest tickets. */
import { Cleanup } from '@crowsnest/platform';
import { Api, causeOutage, Installation } from '@crowsnest/testing';
import { chunk } from 'es-toolkit';
import { range } from 'es-toolkit/math';
import { buildFailure, waitUntilIdle } from './failures';
import { expectEqual } from './load';
import { alternate, percentile, rounded, type Spread } from './statistics';

export interface Comparison {
  readonly name: string;
  /** In milliseconds. */
  readonly small: Spread;
  readonly large: Spread;
}

interface Fleet {
  readonly api: Api;
  readonly size: number;
  /** The cause of a tenth of the fleet, and one of a few repositories. */
  readonly causeId: string;
  readonly smallCauseId: string;
}

export const FLEET_SIZES = [2_000, 20_000] as const;
const SMALL_CAUSE_SIZE = 5;
const ASSIGNED = 5;
const REQUESTS_PER_TRIAL = 30;
const TICKETS = '/api/v1/tickets?limit=25';

/** Each has a path, and the total that it must give. */
const QUERIES: Readonly<Record<string, (fleet: Fleet) => readonly [path: string, total?: number]>> = {
  'team, 2% of the fleet': ({ size }) => [`${TICKETS}&team=core`, size / 50],
  'assignee, 5 tickets': () => [`${TICKETS}&assignee=admin`, ASSIGNED],
  'red, 12% of the fleet': ({ size }) => [`${TICKETS}&red=true`, size / 50 + size / 10 + SMALL_CAUSE_SIZE],
  'cause, 10% of the fleet': ({ size, causeId }) => [`${TICKETS}&cause=${causeId}`, size / 10],
  'priority, 2% of the fleet': ({ size }) => [`${TICKETS}&priority=high`, size / 50],
  'category, 10% of the fleet': ({ size }) => [`${TICKETS}&category=infrastructure`, size / 10 + SMALL_CAUSE_SIZE],
  'sorted by priority': () => [`${TICKETS}&sort=priority`],
  'sorted by time red': () => [`${TICKETS}&sort=timeRed`],
  'sorted by failures': () => [`${TICKETS}&sort=failures`],
  "the filters' choices": () => ['/api/v1/tickets/filters'],
  coverage: () => ['/api/v1/coverage'],
};

/** The last comparison is of the page of a small cause with that of a large one, both in the large fleet. */
export function measureLists(
  rounds: number,
  measurePage?: (api: Api, path: string) => Promise<number>,
): Promise<Comparison[]> {
  return Cleanup.around(async (cleanup) => {
    const small = await fillFleet(cleanup, FLEET_SIZES[0]);
    const large = await fillFleet(cleanup, FLEET_SIZES[1]);
    const compare = async (name: string, ...trials: (() => Promise<number>)[]): Promise<Comparison> => {
      for (const warmUp of trials) await warmUp();
      const [ofSmall, ofLarge] = (await alternate(new Map(trials.entries()), rounds)).values();
      return { name, small: ofSmall as Spread, large: ofLarge as Spread };
    };
    const results: Comparison[] = [];
    for (const [name, getQuery] of Object.entries(QUERIES)) {
      results.push(
        await compare(name, ...[small, large].map((fleet) => () => timeRequests(fleet.api, ...getQuery(fleet)))),
      );
    }
    if (measurePage) {
      const visits = [large.smallCauseId, large.causeId].map((id) => () => measurePage(large.api, `/causes/${id}`));
      results.push(
        await compare(`the page of a cause of ${SMALL_CAUSE_SIZE}, and of ${rounded(large.size / 10)}`, ...visits),
      );
    }
    return results;
  });
}

async function timeRequests(api: Api, path: string, total?: number): Promise<number> {
  const times: number[] = [];
  while (times.length < REQUESTS_PER_TRIAL) {
    const startedAt = performance.now();
    const { status, body } = await api.get<{ total: number }>(path);
    times.push(performance.now() - startedAt);
    expectEqual(`The status of ${path}`, status, 200);
    if (total !== undefined) expectEqual(`The total of ${path}`, body.total, total);
  }
  return percentile(times, 0.5);
}

async function fillFleet(cleanup: Cleanup, size: number): Promise<Fleet> {
  const { api } = await new Installation(cleanup).up();
  await api.send('PUT', '/api/v1/policy?repo=core/*', { team: 'core', priority: 'high' });
  const report = async (owner: string, count: number, statuses: readonly string[]): Promise<void> => {
    const runs = range(count).flatMap((index) =>
      statuses.map((status) => ({ ...buildFailure(`${owner}/repo-${index}`), status })),
    );
    for (const batch of chunk(runs, 500)) expectEqual('The status of a report', (await api.report(batch)).status, 202);
    await waitUntilIdle(api);
  };
  await report('core', size / 50, ['failure']);
  const ids = (await api.tickets('team=core')).slice(-ASSIGNED).map(({ id }) => id);
  await api.send('PATCH', '/api/v1/tickets', { ids, assignee: '@me' });
  const cause = await causeOutage(api, 'outage', size / 10);
  const smallCause = await causeOutage(api, 'few', SMALL_CAUSE_SIZE);
  expectEqual("The cause's repositories", cause.repoCount, size / 10);
  await report('acme', size - size / 50 - size / 10 - SMALL_CAUSE_SIZE, ['failure', 'success']);
  return { api, size, causeId: cause.id, smallCauseId: smallCause.id };
}
