import { randomUUID } from 'node:crypto';
import type { ServiceName } from '@crowsnest/contracts';
import type { Cleanup } from '@crowsnest/platform';
import type { BackendName, Environment } from '@crowsnest/settings';
import { Api } from './api';
import { engineEnvironment, onCluster } from './cluster';
import { eventually } from './eventually';
import { CROWSNEST, Program, type Outcome } from './program';
import { scratchFolder } from './scratch';

export interface Server {
  readonly program: Program;
  /** As the admin. */
  readonly api: Api;
}

/** One installation of the built product: its settings, its data, and the means to run it. */
export class Installation {
  readonly home: string;
  readonly adminToken = randomUUID();
  readonly webhookSecret = randomUUID();
  readonly environment: Environment;

  constructor(
    private readonly cleanup: Cleanup,
    settings: Environment = {},
  ) {
    this.home = scratchFolder(cleanup);
    this.environment = {
      ...engineEnvironment(),
      PORT: '0',
      CROWSNEST_ADMIN_TOKEN: this.adminToken,
      CROWSNEST_GITHUB_WEBHOOK_SECRET: this.webhookSecret,
      CROWSNEST_INTERNAL_SECRET: randomUUID(),
      ...settings,
    };
  }

  /** `up`, or under `test:cluster` each service in its own process. Returns the gateway once it is ready. */
  async start(): Promise<Api> {
    const { api } = await (onCluster ? this.serveAll() : this.up());
    await untilReady(api);
    return api;
  }

  up(settings?: Environment): Promise<Server> {
    return this.launch(['up'], settings);
  }

  serve(service: ServiceName, settings?: Environment): Promise<Server> {
    return this.launch(['serve', service], settings);
  }

  /** Later gateways of this installation use the same services. */
  async serveAll(): Promise<Server & Record<BackendName, Server>> {
    const [ingest, tickets, content] = await Promise.all([
      this.serve('ingest'),
      this.serve('tickets'),
      this.serve('content'),
    ]);
    Object.assign(this.environment, {
      CROWSNEST_INGEST_URL: ingest.api.url,
      CROWSNEST_TICKETS_URL: tickets.api.url,
      CROWSNEST_CONTENT_URL: content.api.url,
    });
    return { ...(await this.serve('gateway')), ingest, tickets, content };
  }

  run(args: readonly string[], settings?: Environment, input?: string | Buffer): Promise<Outcome> {
    return this.spawn(args, settings, input).finished;
  }

  spawn(args: readonly string[], settings: Environment = {}, input?: string | Buffer): Program {
    const program = new Program([...CROWSNEST, ...args], this.home, { ...this.environment, ...settings }, input);
    this.cleanup.add(() => program.stop());
    return program;
  }

  private async launch(args: readonly string[], settings?: Environment): Promise<Server> {
    const program = this.spawn(args, settings);
    return { program, api: new Api(await program.url(), this.adminToken) };
  }
}

export function untilReady(api: Api): Promise<void> {
  return eventually(async () => {
    const { status, body } = await api.get('/readyz');
    if (status !== 200) throw new Error(`Not ready: ${JSON.stringify(body)}`);
  });
}
