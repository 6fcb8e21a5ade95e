import { Api, eventually } from '@crowsnest/testing';
import { repoNamed } from './failures';
import { fillForge, giteaForge, type ForgeTrial } from './issue-workloads';
import { cycle, expectEqual, rateOf, send, type Call } from './load';
import type { Rival } from './workload';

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
}

const CONNECTIONS = 32;
const filled = new Set<string>();

/** A peer runs only in its own turn, so that its background work slows no other. */
async function onPeer<T>(starting: Promise<Peer>, readyPath: string, work: (api: Api) => Promise<T>): Promise<T> {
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

function reposUpTo(count: number): () => string {
  return cycle(Array.from({ length: count }, (_, number) => repoNamed(number)));
}

/** As in Crowsnest's stock, each alert exists before the clock starts. */
function onAlerta<T>(peers: Peers, alerts: number, work: (api: Api, next: () => Call) => Promise<T>): Promise<T> {
  const [database, nextRepo] = [`alerts_${alerts}`, reposUpTo(alerts)];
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

export const ALERTA_FAILURES: Rival = {
  name: 'Alerta, one a request',
  trial: (peers, measure) =>
    onAlerta(peers, 1_000, async (api, next) =>
      rateOf(await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next }))),
    ),
};

export const ALERTA_LIST: Rival = {
  name: 'Alerta',
  trial: (peers, measure) =>
    onAlerta(peers, 10_000, async (api) => {
      const path = '/alerts?page-size=100';
      expectEqual('Alerts in a page', (await api.get<{ alerts: unknown[] }>(path)).body.alerts.length, 100);
      return rateOf(
        await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next: () => ({ path }) })),
      );
    }),
};

export function alertmanager(perRequest: number): Rival {
  const nextRepo = reposUpTo(1_000);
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
        return perRequest * rateOf(await measure((seconds) => send(api, { connections: CONNECTIONS, seconds, next })));
      }),
  };
}

export function gitea(trial: ForgeTrial): Rival {
  return {
    name: 'Gitea on SQLite',
    async trial(peers, measure) {
      await fillOnce('gitea', () => onPeer(peers.gitea(), '/api/healthz', (api) => fillForge(giteaForge(api))));
      return onPeer(peers.gitea(), '/api/healthz', (api) => trial(giteaForge(api), measure));
    },
  };
}
