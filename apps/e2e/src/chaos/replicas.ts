import { SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import type { Cleanup, Installation, Server } from '@crowsnest/testing';
import { LoadBalancer } from './load-balancer';

export interface Replicated {
  readonly balancer: LoadBalancer;
  readonly servers: Server[];
}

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
    const outcome = await this.services[name].servers[index]?.program.stop(signal);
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
