import { SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import type { Cleanup } from '@crowsnest/platform';
import type { BackendName, Environment } from '@crowsnest/settings';
import { randomUUID } from 'node:crypto';
import { Api } from './api';
import { engineEnvironment, NO_GITHUB, onCluster } from './cluster';
import { getComposeContainer } from './compose';
import { eventually } from './eventually';
import { createTempFolder } from './temp-folder';
import { CROWSNEST, TestProcess, type ProcessResult } from './test-process';

export interface Server {
  readonly program: TestProcess;
  /** A client with the admin's token. */
  readonly api: Api;
}

/** An installation of the built product, with its own settings and data folder. */
export class Installation {
  readonly home: string;
  readonly adminToken = randomUUID();
  readonly webhookSecret = randomUUID();
  readonly environment: Environment;

  constructor(
    private readonly cleanup: Cleanup,
    settings: Environment = {},
    /** The command of another build, such as an earlier release. */
    private readonly command = CROWSNEST,
  ) {
    this.home = createTempFolder(cleanup);
    this.environment = {
      ...engineEnvironment(),
      PORT: '0',
      GITHUB_API_URL: NO_GITHUB,
      CROWSNEST_ADMIN_TOKEN: this.adminToken,
      CROWSNEST_GITHUB_WEBHOOK_SECRET: this.webhookSecret,
      CROWSNEST_INTERNAL_SECRET: randomUUID(),
      ...settings,
    };
  }

  /** Runs `up`, or under `test:cluster` each service in its own process. Returns a client once the gateway is ready. */
  async start(): Promise<Api> {
    if (onCluster) return this.serveAllUntilHealthy();
    const { api } = await this.up();
    await waitUntilReady(api);
    return api;
  }

  async up(settings?: Environment, flags: readonly string[] = []): Promise<Server> {
    return this.waitUntilListening(this.spawn(['up', ...flags], settings));
  }

  /** Starts one service with the command and the settings from `docker-compose.yml`. */
  serve(service: ServiceName, settings?: Environment): Promise<Server> {
    const { command, environment } = getComposeContainer(service, { ...this.environment, ...settings });
    return this.waitUntilListening(this.execute([...CROWSNEST, ...command], environment));
  }

  /** Runs the service's health check from `docker-compose.yml`. */
  checkHealth(service: ServiceName, { api }: Server): Promise<ProcessResult> {
    const { healthCheck, environment } = getComposeContainer(service, {
      ...this.environment,
      PORT: new URL(api.url).port,
    });
    return this.execute(healthCheck as [string, ...string[]], environment).finished;
  }

  /** Runs a command as `docker compose run cli` would, with `home` as the mounted folder. */
  runOneOff(args: readonly string[]): Promise<ProcessResult> {
    return this.execute([...CROWSNEST, ...args], getComposeContainer('cli', this.environment).environment).finished;
  }

  /** Later gateways of this installation use the same services. */
  async serveAll(): Promise<Server & Record<BackendName, Server>> {
    const names = SERVICE_NAMES.filter((name) => name !== 'gateway');
    const backends = await Promise.all(names.map(async (name) => [name, await this.serve(name)] as const));
    for (const [name, { api }] of backends) this.environment[`CROWSNEST_${name.toUpperCase()}_URL`] = api.url;
    return { ...(await this.serve('gateway')), ...(Object.fromEntries(backends) as Record<BackendName, Server>) };
  }

  run(args: readonly string[], settings?: Environment, input?: string | Buffer): Promise<ProcessResult> {
    return this.spawn(args, settings, input).finished;
  }

  spawn(args: readonly string[], settings: Environment = {}, input?: string | Buffer): TestProcess {
    return this.execute([...this.command, ...args], { ...this.environment, ...settings }, input);
  }

  private async serveAllUntilHealthy(): Promise<Api> {
    const servers = await this.serveAll();
    await waitUntilReady(servers.api);
    const waitUntilHealthy = (name: ServiceName): Promise<void> =>
      eventually(async () => {
        const { code, stdout, stderr } = await this.checkHealth(name, name === 'gateway' ? servers : servers[name]);
        if (code !== 0) throw new Error(`The ${name} service is not healthy: ${stdout}${stderr}`);
      });
    await Promise.all(SERVICE_NAMES.map(waitUntilHealthy));
    return servers.api;
  }

  private execute(
    command: readonly [string, ...string[]],
    environment: Environment,
    input?: string | Buffer,
  ): TestProcess {
    const program = new TestProcess(command, this.home, environment, input);
    this.cleanup.add(() => program.stop());
    return program;
  }

  private async waitUntilListening(program: TestProcess): Promise<Server> {
    return { program, api: new Api(await program.url(), this.adminToken) };
  }
}

export function waitUntilReady(api: Api): Promise<void> {
  return eventually(async () => {
    const { status, body } = await api.get('/readyz');
    if (status !== 200) throw new Error(`Not ready: ${JSON.stringify(body)}`);
  });
}
