import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Environment } from '@crowsnest/settings';
import { Api, createTempFolder, TestProcess, waitUntilReady, type Cleanup, type Server } from '@crowsnest/testing';

/** An install and a build on a slow machine. A guard against hangs, not a measure of speed. */
export const INSTALL_MS = 900_000;

/** What `npm run` and Vitest have added, which a user's shell lacks. */
const TOOL_VARIABLES = /^(npm_(?!config_(registry|cache|userconfig)$)|NODE_ENV$|INIT_CWD$|VITEST|NX_)/;

/** A clean folder in which to install Crowsnest as a user would. Nothing but npm may reach the network from it. */
export class InstallSandbox {
  private readonly root: string;
  private readonly guard: Environment;
  private readonly networkLog: string;

  constructor(private readonly cleanup: Cleanup) {
    this.root = createTempFolder(cleanup);
    this.networkLog = join(this.root, 'network.log');
    writeFileSync(this.networkLog, '');
    const preload = JSON.stringify(resolve('tools/refuse-network.cjs'));
    this.guard = { NODE_OPTIONS: `--require ${preload}`, TEST_NETWORK_LOG: this.networkLog };
  }

  folder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** What a clone would hold if the working tree were committed. */
  freshClone(): string {
    const clone = this.folder('clone');
    const listing = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).toString();
    for (const file of listing.split('\0').filter(existsSync)) cpSync(file, join(clone, file));
    return clone;
  }

  /** Returns the standard output, and throws unless the script succeeds. */
  async shell(script: string, folder: string, settings: Environment = {}): Promise<string> {
    const environment = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !TOOL_VARIABLES.test(name))),
      PATH: getUserPath(),
      npm_config_audit: 'false',
      npm_config_update_notifier: 'false',
      npm_config_prefer_offline: 'true',
      ...this.guard,
      ...settings,
    };
    const program = new TestProcess(['sh', '-c', script], folder, environment);
    this.cleanup.add(() => program.stop());
    const { code, stdout, stderr } = await program.finished;
    if (code !== 0) throw new Error(`\`${script}\` exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** Starts a server in an empty home folder. */
  async start(command: readonly [string, ...string[]], settings: Environment = {}): Promise<Server> {
    const home = this.folder('home');
    const own = { ...this.guard, HOST: '127.0.0.1', PORT: '0' };
    const program = new TestProcess(command, home, { PATH: getUserPath(), ...settings, ...own });
    this.cleanup.add(() => program.stop());
    const { origin } = new URL(await program.url());
    const api = new Api(origin, readFileSync(join(home, '.crowsnest/admin-token'), 'utf8').trim());
    await waitUntilReady(api);
    return { program, api };
  }

  networkAttempts(): string[] {
    return readFileSync(this.networkLog, 'utf8').split('\n').filter(Boolean);
  }
}

export function getUserPath(): string {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter);
}
