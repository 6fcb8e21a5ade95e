import type { IssuedToken, Role } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import {
  createCertificate,
  createTempFolder,
  eventually,
  Installation,
  serveOnLoopback,
  TestProcess,
  type Cleanup,
  type ProcessResult,
} from '@crowsnest/testing';
import { chunk } from 'es-toolkit';

/** GitHub's CLI with one user's token, and none of the developer's settings. */
export class Gh {
  private constructor(
    readonly url: string,
    readonly home: string,
    private readonly environment: Environment,
  ) {}

  /** Starts the built product with TLS, and returns the admin's `gh`. */
  static async start(cleanup: Cleanup, settings: Environment = {}): Promise<Gh> {
    const certificate = createCertificate(cleanup);
    const installation = new Installation(cleanup, settings);
    const { url } = (await installation.up(certificate.settings)).api;
    // `gh` and `git` use a proxy for everything but loopback, and this one connects to nothing.
    const proxy = await serveOnLoopback(cleanup, (_, response) => void response.writeHead(403).end());
    const home = createTempFolder(cleanup);
    const gh = new Gh(url, home, {
      GH_HOST: new URL(url).host,
      GH_ENTERPRISE_TOKEN: installation.adminToken,
      GH_CONFIG_DIR: home,
      GH_NO_UPDATE_NOTIFIER: '1',
      GH_NO_EXTENSION_UPDATE_NOTIFIER: '1',
      GH_TELEMETRY: '0',
      GH_PAGER: '',
      GH_SPINNER_DISABLED: '1',
      NO_COLOR: '1',
      GIT_CONFIG_NOSYSTEM: '1',
      SSL_CERT_FILE: certificate.certFile,
      GIT_SSL_CAINFO: certificate.certFile,
      HTTPS_PROXY: proxy,
      HTTP_PROXY: proxy,
      NO_PROXY: 'localhost,127.0.0.1',
    });
    await eventually(() => gh.ok(`api ${url}/readyz`));
    return gh;
  }

  with(environment: Environment): Gh {
    return new Gh(this.url, this.home, { ...this.environment, ...environment });
  }

  /** Makes `gh` print what it prints at a terminal, for which it asks for other fields. */
  atTerminal(): Gh {
    return this.with({ GH_FORCE_TTY: '160' });
  }

  /** `words` are split at spaces, and each of `rest` is one argument. */
  run(words: string, ...rest: string[]): Promise<ProcessResult> {
    return this.execute([...words.split(' '), ...rest]);
  }

  /** Returns the standard output. Throws if the command fails. */
  async ok(words: string, ...rest: string[]): Promise<string> {
    return getOutput(await this.run(words, ...rest));
  }

  /** Returns the standard error. Throws if the command succeeds. */
  async fails(words: string, ...rest: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.run(words, ...rest);
    if (code === 0) throw new Error(`gh ${words} should have failed, but printed: ${stdout}${stderr}`);
    return stderr;
  }

  async json(words: string, ...rest: string[]): Promise<unknown> {
    return JSON.parse(await this.ok(words, ...rest));
  }

  /** Runs a command with every field that its `--json` offers. */
  async allFields(words: string): Promise<unknown> {
    const fields = (await this.fails(`${words} --json`)).match(/(?<=^ {2})\w+$/gm) ?? [];
    return this.json(`${words} --json ${fields.join()}`);
  }

  /** Calls the REST API, or with a path that starts with `/api/` any other. */
  async api<Body>(method: string, path: string, body: object = {}): Promise<Body> {
    const address = path.startsWith('/api/') ? this.url + path : path;
    const output = getOutput(await this.execute(['api', '-X', method, address, '--input', '-'], JSON.stringify(body)));
    return JSON.parse(output || 'null') as Body;
  }

  async createUser(login: string, role: Role = 'member'): Promise<Gh> {
    await this.api('POST', '/api/v1/users', { login, role });
    const { token } = await this.api<IssuedToken>('POST', '/api/v1/tokens', { name: 'gh', login });
    return this.with({ GH_ENTERPRISE_TOKEN: token });
  }

  /** Runs mutations in order, many in each request. */
  async mutate(mutations: readonly string[]): Promise<void> {
    for (const part of chunk(mutations, 40)) {
      const fields = part.map((mutation, index) => `m${index}: ${mutation} { clientMutationId }`);
      await this.api('POST', 'graphql', { query: `mutation { ${fields.join(' ')} }` });
    }
  }

  private execute(args: readonly string[], input?: string): Promise<ProcessResult> {
    return new TestProcess([process.env.GH_PATH || 'gh', ...args], this.home, this.environment, input).finished;
  }
}

function getOutput({ code, stdout, stderr }: ProcessResult): string {
  if (code !== 0) throw new Error(`gh exited with ${code}: ${stderr}${stdout}`);
  return stdout;
}
