import { randomInt } from 'node:crypto';
import type { Page } from '@crowsnest/contracts';
import { FAILURES_PER_TICKET, type Running, type Stock } from './data-set';
import { Counts, ticketsOf } from './expected-counts';
import { failureOf, githubDeliveries, reportOf, untilIdle } from './failures';
import { createComment, createIssue, crowsnestForge, getIssue, listIssues, type ForgeTrial } from './issue-workloads';
import { expectEqual, rateOf, send, type Call } from './load';
import { ALERTA_FAILURES, ALERTA_LIST, alertmanager, gitea } from './peer-workloads';
import type { Heat, Work } from './workload';

const CONNECTIONS = 32;

interface Failures {
  readonly repos?: number;
  readonly perRequest?: number;
  readonly callsFor?: (server: Running) => (repos: string[]) => Call;
}

function plainEvents(hasRandomIds: boolean): NonNullable<Failures['callsFor']> {
  return () => (repos) => reportOf(repos.map((repo) => failureOf(repo, hasRandomIds)));
}

/** The clock stops only when the tickets show every failure, and every other consumer has caught up too. */
function failures({ repos = 1_000, perRequest = 1, callsFor = plainEvents(false) }: Failures): Work['trial'] {
  return async (server, measure, stock) => {
    const { api } = server;
    const [counts, callOf] = [await Counts.read(api, stock.someRepos(repos)), callsFor(server)];
    const next = (): Call => callOf(Array.from({ length: perRequest }, () => counts.failNext().repo));
    const sent = await measure(async (seconds) => {
      const startedAt = performance.now();
      const { answered } = await send(api, { connections: CONNECTIONS, seconds, next });
      await untilIdle(api);
      return { answered: answered * perRequest, seconds: (performance.now() - startedAt) / 1000 };
    });
    await counts.check();
    return rateOf(sent);
  };
}

/** The paths are read at random, and each must give a page of `size`. */
function pages(
  size: number,
  getRoutePaths: (server: Running, stock: Stock) => Promise<string[]> | string[],
): Work['trial'] {
  return async (server, measure, stock) => {
    const paths = await getRoutePaths(server, stock);
    const next = (): Call => ({ path: paths[randomInt(paths.length)] ?? '' });
    expectEqual('Items in a page', (await server.api.get<Page<unknown>>(next().path)).body.items.length, size);
    return rateOf(await measure((seconds) => send(server.api, { connections: CONNECTIONS, seconds, next })));
  };
}

function againstGitea(name: string, trial: ForgeTrial): Heat {
  const work: Work = {
    name: `issues: ${name}`,
    trial: ({ api }, measure) => trial(crowsnestForge(api), measure),
    rivals: [{ rival: gitea(trial), times: 5 }],
    grows: true,
  };
  return { seconds: 10, works: [work] };
}

export const HEATS: readonly Heat[] = [
  {
    seconds: 30,
    works: [
      {
        name: 'failures: one a request',
        trial: failures({}),
        rivals: [{ rival: ALERTA_FAILURES, times: 10 }, { rival: alertmanager(1) }],
        grows: true,
      },
      {
        name: 'failures: 100 a request',
        trial: failures({ perRequest: 100 }),
        rivals: [{ rival: ALERTA_FAILURES, times: 30 }, { rival: alertmanager(100) }],
        grows: true,
      },
    ],
  },
  {
    seconds: 10,
    works: [
      { name: 'failures: one repository', trial: failures({ repos: 1 }) },
      {
        name: 'failures: batches of random run ids',
        trial: failures({ perRequest: 100, callsFor: plainEvents(true) }),
      },
      {
        name: 'failures: signed GitHub deliveries of 20 KB',
        trial: failures({
          callsFor: ({ installation }) => {
            const deliveryOf = githubDeliveries(installation.webhookSecret);
            return ([repo = '']) => deliveryOf(repo);
          },
        }),
      },
    ],
  },
  {
    seconds: 10,
    works: [
      {
        name: 'tickets: list 100',
        trial: pages(100, () => ['/api/v1/tickets?limit=100']),
        rivals: [{ rival: ALERTA_LIST, times: 10 }],
        grows: true,
      },
      {
        name: "tickets: a ticket's history",
        trial: pages(FAILURES_PER_TICKET, async ({ api }, stock) =>
          (await ticketsOf(api, stock.someRepos(1_000))).map(({ id }) => `/api/v1/tickets/${id}/history`),
        ),
        grows: true,
      },
    ],
  },
  againstGitea('create one', createIssue),
  againstGitea('create a comment', createComment),
  againstGitea('get one', getIssue),
  againstGitea('list 50 of 2,000', listIssues),
];
