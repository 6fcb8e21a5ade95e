import { Api, eventually } from '@crowsnest/testing';
import { getRepoName } from './failures';
import { giteaTracker, seedIssues, type IssueTrial } from './issue-workloads';
import { cycle, expectEqual, getRate, send, type Call } from './load';
import type { Measure } from './measure';

interface Peer {
  readonly url: string;
  readonly token?: string;
  readonly stop: () => Promise<unknown>;
}

/** Each starts a server. Alerta's data is still there the next time, and Gitea's is as its first run left it. */
export interface Peers {
  readonly alerta: (database: string) => Promise<Peer>;
  readonly alertmanager: () => Promise<Peer>;
  readonly gitea: () => Promise<Peer>;
  /** A second Gitea, which can be started once. */
  readonly emptyGitea: () => Promise<Peer>;
}

/** The same workload on another product. Each trial returns a rate. */
export interface PeerWorkload {
  readonly name: string;
  readonly trial: (peers: Peers, measure: Measure) => Promise<number>;
}

const CONNECTIONS = 32;
const filled = new Set<string>();

/** A peer runs only in its own turn, so that its background work slows no other. */
export async function onPeer<T>(
  starting: Promise<Peer>,
  readyPath: string,
  work: (api: Api) => Promise<T>,
): Promise<T> {
  const { url, token, stop } = await starting;
  try {
    const api = new Api(url, token);
    await eventually(async () => expectEqual(readyPath, (await api.get(readyPath)).status, 200));
    return await work(api);
  } finally {
    await stop();
  }
}

async function fillOnce(name: string, fill: () => Promise<unknown>): Promise<void> {
  if (!filled.has(name)) await fill();
  filled.add(name);
}

function cycleRepos(count: number): () => string {
  return cycle(Array.from({ length: count }, (_, number) => getRepoName(number)));
}

/** As in Crowsnest's data set, each alert exists before the measurement starts. */
function onAlerta<T>(peers: Peers, alerts: number, work: (api: Api, next: () => Call) => Promise<T>): Promise<T> {
  const database = `alerts_${alerts}`;
  const nextRepo = cycleRepos(alerts);
  const alert = {
    event: 'WorkflowFailed',
    environment: 'Production',
    service: ['ci'],
    severity: 'major',
    text: '3 tests failed',
  };
  const next = (): Call => ({ path: '/alert', body: JSON.stringify({ resource: nextRepo(), ...alert }) });
  return onPeer(peers.alerta(database), '/management/gtg', async (api) => {
    await fillOnce(database, () => send(api, { connections: CONNECTIONS, amount: alerts, next }));
    return work(api, next);
  });
}

export const ALERTA_FAILURES: PeerWorkload = {
  name: 'Alerta, one a request',
  trial: (peers, measure) =>
    onAlerta(peers, 1_000, async (api, next) =>
      getRate(await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next }))),
    ),
};

export const ALERTA_LIST: PeerWorkload = {
  name: 'Alerta',
  trial: (peers, measure) =>
    onAlerta(peers, 10_000, async (api) => {
      const path = '/alerts?page-size=100';
      expectEqual('Alerts in a page', (await api.get<{ alerts: unknown[] }>(path)).body.alerts.length, 100);
      return getRate(
        await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next: () => ({ path }) })),
      );
    }),
};

export function alertmanager(perRequest: number): PeerWorkload {
  const nextRepo = cycleRepos(1_000);
  const alert = (): object => ({
    labels: { alertname: 'WorkflowFailed', repo: nextRepo(), workflow: 'CI' },
    annotations: { message: '3 tests failed' },
    generatorURL: 'https://ci.example/runs/1',
  });
  const next = (): Call => ({
    path: '/api/v2/alerts',
    body: JSON.stringify(Array.from({ length: perRequest }, alert)),
  });
  return {
    name: 'Alertmanager, which stores nothing',
    trial: (peers, measure) =>
      onPeer(peers.alertmanager(), '/-/ready', async (api) => {
        return perRequest * getRate(await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next })));
      }),
  };
}

export function gitea(trial: IssueTrial): PeerWorkload {
  return {
    name: 'Gitea on SQLite',
    async trial(peers, measure) {
      await fillOnce('gitea', () => onPeer(peers.gitea(), '/api/healthz', (api) => seedIssues(giteaTracker(api))));
      return onPeer(peers.gitea(), '/api/healthz', (api) => trial(giteaTracker(api), measure));
    },
  };
}
