import type { Page } from '@crowsnest/contracts';
import { randomInt } from 'node:crypto';
import { measureCeiling } from './ceiling';
import { FAILURES_PER_TICKET, type DataSet, type RunningServer } from './data-set';
import { ExpectedCounts, getTickets } from './expected-counts';
import { buildFailure, buildReport, githubDeliveries, waitUntilIdle } from './failures';
import { createComment, createIssue, crowsnestTracker, getIssue, listIssues, type IssueTrial } from './issue-workloads';
import { expectEqual, getRate, send, type Call } from './load';
import { ALERTA_FAILURES, ALERTA_LIST, alertmanager, gitea } from './peer-workloads';
import type { Workload, WorkloadGroup } from './workload';

const CONNECTIONS = 32;

interface Failures {
  readonly repos?: number;
  readonly perRequest?: number;
  readonly createCallBuilder?: (server: RunningServer) => (repos: string[]) => Call;
}

function plainEvents(hasRandomIds: boolean): NonNullable<Failures['createCallBuilder']> {
  return () => (repos) => buildReport(repos.map((repo) => buildFailure(repo, hasRandomIds)));
}

/** The clock stops only when the tickets show every failure, and every other consumer has caught up too. */
function failures({
  repos = 1_000,
  perRequest = 1,
  createCallBuilder = plainEvents(false),
}: Failures): Workload['trial'] {
  return async (server, measure, dataSet) => {
    const { api } = server;
    const counts = await ExpectedCounts.read(api, dataSet.sampleRepos(repos));
    const buildCall = createCallBuilder(server);
    const next = (): Call => buildCall(Array.from({ length: perRequest }, () => counts.failNext().repo));
    const result = await measure(async (seconds) => {
      const startedAt = performance.now();
      const { completed } = await send(api, { connections: CONNECTIONS, seconds, next });
      await waitUntilIdle(api);
      return { completed: completed * perRequest, seconds: (performance.now() - startedAt) / 1000 };
    });
    await counts.check();
    return getRate(result);
  };
}

/** The paths are read at random, and each must give a page of `size`. */
function pages(
  size: number,
  getPaths: (server: RunningServer, dataSet: DataSet) => Promise<string[]> | string[],
): Workload['trial'] {
  return async (server, measure, dataSet) => {
    const paths = await getPaths(server, dataSet);
    const next = (): Call => ({ path: paths[randomInt(paths.length)] ?? '' });
    expectEqual('Items in a page', (await server.api.get<Page<unknown>>(next().path)).body.items.length, size);
    return getRate(await measure((seconds) => send(server.api, { connections: CONNECTIONS, seconds, next })));
  };
}

function againstGitea(name: string, trial: IssueTrial): WorkloadGroup {
  const work: Workload = {
    name: `issues: ${name}`,
    trial: ({ api }, measure) => trial(crowsnestTracker(api), measure),
    comparisons: [{ peer: gitea(trial), times: 5 }],
    runsOnLargeData: true,
  };
  return { seconds: 10, workloads: [work] };
}

export const WORKLOAD_GROUPS: readonly WorkloadGroup[] = [
  {
    seconds: 30,
    workloads: [
      {
        name: 'failures: one a request',
        trial: failures({}),
        comparisons: [{ peer: ALERTA_FAILURES, times: 12 }, { peer: alertmanager(1) }],
        ceiling: { trial: (measure) => measureCeiling(measure, CONNECTIONS), share: 0.25 },
        runsOnLargeData: true,
      },
      { name: 'failures: one a request, in 10,000 repositories', trial: failures({ repos: 10_000 }) },
      {
        name: 'failures: 100 a request',
        trial: failures({ perRequest: 100 }),
        comparisons: [{ peer: ALERTA_FAILURES, times: 40 }, { peer: alertmanager(100) }],
        runsOnLargeData: true,
      },
      { name: 'failures: 100 a request, in 10,000 repositories', trial: failures({ repos: 10_000, perRequest: 100 }) },
    ],
  },
  {
    seconds: 10,
    workloads: [
      { name: 'failures: one repository', trial: failures({ repos: 1 }) },
      {
        name: 'failures: batches of random run ids',
        trial: failures({ perRequest: 100, createCallBuilder: plainEvents(true) }),
      },
      {
        name: 'failures: signed GitHub deliveries of 20 KB',
        trial: failures({
          createCallBuilder: ({ installation }) => {
            const buildDelivery = githubDeliveries(installation.webhookSecret);
            return ([repo = '']) => buildDelivery(repo);
          },
        }),
      },
    ],
  },
  {
    seconds: 10,
    workloads: [
      {
        name: 'tickets: list 100',
        trial: pages(100, () => ['/api/v1/tickets?limit=100']),
        comparisons: [{ peer: ALERTA_LIST, times: 20 }],
        runsOnLargeData: true,
      },
      {
        name: "tickets: a ticket's history",
        trial: pages(FAILURES_PER_TICKET, async ({ api }, dataSet) =>
          (await getTickets(api, dataSet.sampleRepos(1_000))).map(({ id }) => `/api/v1/tickets/${id}/history`),
        ),
        runsOnLargeData: true,
      },
    ],
  },
  againstGitea('create one', createIssue),
  againstGitea('create a comment', createComment),
  againstGitea('get one', getIssue),
  againstGitea('list 50 of 2,000', listIssues),
];
