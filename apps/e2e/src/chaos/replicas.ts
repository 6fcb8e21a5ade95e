import { SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import type { Cleanup, Installation, Server } from '@crowsnest/testing';
import { LoadBalancer } from './load-balancer';

export interface Replicated {
  readonly balancer: LoadBalancer;
  readonly servers: Server[];
}

/** A service ends itself 20 s after SIGTERM at the latest. */
const MAX_EXIT_MS = 40_000;

/** Each service as separate processes behind a balancer. */
export class Replicas {
  private constructor(
    private readonly installation: Installation,
    readonly services: Readonly<Record<ServiceName, Replicated>>,
  ) {}

  static async start(installation: Installation, cleanup: Cleanup): Promise<Replicas> {
    const services = {} as Record<ServiceName, Replicated>;
    for (const name of SERVICE_NAMES) {
      services[name] = { balancer: await LoadBalancer.start(cleanup), servers: [] };
      installation.environment[`CROWSNEST_${name.toUpperCase()}_URL`] = services[name].balancer.url;
    }
    return new Replicas(installation, services);
  }

  async add(index: number): Promise<void> {
    await Promise.all(SERVICE_NAMES.map((name) => this.launch(name, index)));
  }

  /** Returns its exit code. */
  async restart(name: ServiceName, index: number, signal: NodeJS.Signals): Promise<number | null | undefined> {
    const program = this.services[name].servers[index]?.program;
    // A service that hangs is killed, and so has no exit code.
    const timer = setTimeout(() => void program?.stop('SIGKILL'), MAX_EXIT_MS);
    const outcome = await program?.stop(signal).finally(() => clearTimeout(timer));
    await this.launch(name, index);
    return outcome?.code;
  }

  private async launch(name: ServiceName, index: number): Promise<void> {
    const { balancer, servers } = this.services[name];
    const server = await this.installation.serve(name);
    servers[index] = server;
    balancer.urls[index] = server.api.url;
  }
}
