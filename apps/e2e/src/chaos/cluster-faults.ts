import type { ServiceName } from '@crowsnest/contracts';
import type { Api, EngineProcess } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import type { Brokers } from './brokers';
import type { ChaosRun, Fault, ProgressProbe } from './chaos-run';
import type { DynamoFault, DynamoProxy } from './dynamo-proxy';
import type { LoadGenerator } from './load-generator';
import type { Replicas } from './replicas';

export type StopSignal = 'SIGKILL' | 'SIGTERM';

export interface FaultTargets {
  readonly admin: Api;
  readonly load: LoadGenerator;
  readonly replicas: Replicas;
  readonly proxy: DynamoProxy;
  readonly brokers: Brokers;
  readonly stores: Readonly<Record<'PostgreSQL' | 'Dynoxide', EngineProcess>>;
  /** What must pass while a broker is down. */
  readonly probeProduct: ProgressProbe;
}

/** Longer than a consumer's session. */
const FREEZE_MS = 13_000;
/** A fault of the proxy is prolonged by up to this much, until a request has met it. */
const MAX_EXTRA_SECONDS = 20;

/** Builds the faults that a cluster can have. */
export class ClusterFaults {
  private nextBroker: number;

  constructor(
    private readonly run: ChaosRun,
    private readonly targets: FaultTargets,
  ) {
    this.nextBroker = Math.floor(3 * run.random());
  }

  stopService(name: ServiceName, signal: StopSignal): Fault {
    const inject = async (): Promise<void> => {
      const code = await this.targets.replicas.restart(name, this.chooseReplica(name), signal);
      if (signal === 'SIGTERM' && code !== 0) this.run.violations.push(`exit: ${name} ended with ${code} at SIGTERM`);
    };
    return { kind: `${signal} to ${name}`, inject };
  }

  freezeService(name: ServiceName): Fault {
    const inject = async (): Promise<void> => {
      const frozen = this.targets.replicas.services[name].servers[this.chooseReplica(name)]?.program;
      frozen?.signal('SIGSTOP');
      await sleep(FREEZE_MS);
      frozen?.signal('SIGCONT');
    };
    return { kind: 'a replica frozen past its session', inject };
  }

  /** The brokers take turns. The product must work again before the broker is started. */
  stopBroker(signal: StopSignal): Fault {
    const { brokers, probeProduct } = this.targets;
    const kind = `${signal} to one Kafka broker`;
    const inject = (): Promise<void> =>
      brokers.stopOne(this.nextBroker++, signal, async () => {
        this.run.recordRecovery(kind, await this.run.waitForProgress(`${kind}, which is still down`, probeProduct));
      });
    return { kind, inject };
  }

  killAllBrokers(downMs: number): Fault {
    return { kind: 'all Kafka brokers killed', inject: () => this.targets.brokers.killAll(downMs) };
  }

  killStore(name: keyof FaultTargets['stores'], downMs: number): Fault {
    const inject = async (): Promise<void> => {
      const store = this.targets.stores[name];
      await store.stop();
      await sleep(downMs);
      await store.start();
    };
    return { kind: `${name} killed`, inject };
  }

  disturbDynamo(fault: DynamoFault, seconds: number): Fault {
    const { admin, load, proxy, replicas } = this.targets;
    const { gateway, ingest, content } = replicas.services;
    const inject = async (): Promise<void> => {
      const ended = new AbortController();
      proxy.beginFault(fault);
      const requests = [fault === 'half-visible transactions' ? load.raceEdits(ended.signal) : Promise.resolve()];
      for (let second = 0; second < seconds + (proxy.injectedCount > 0 ? 0 : MAX_EXTRA_SECONDS); second++) {
        // The load only writes, so this adds reads of an index.
        requests.push(
          admin.tickets('owner=chaos').then(
            () => undefined,
            () => undefined,
          ),
        );
        await sleep(1_000);
        if (fault === 'lost replies') for (const { balancer } of [gateway, ingest, content]) balancer.cut();
      }
      ended.abort();
      await proxy.endFault();
      await Promise.all(requests);
      if (proxy.injectedCount === 0) this.run.violations.push(`idle: ${fault} was never injected`);
    };
    return { kind: `DynamoDB with ${fault}`, inject };
  }

  private chooseReplica(name: ServiceName): number {
    return Math.floor(this.targets.replicas.services[name].servers.length * this.run.random());
  }
}
