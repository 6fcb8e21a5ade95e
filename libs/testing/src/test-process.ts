import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Environment } from '@crowsnest/settings';

/** The built command, with the tests' Node flags. Tests and benchmarks run from the workspace's root. */
export const CROWSNEST: readonly [string, ...string[]] = [
  process.execPath,
  ...(process.env.TEST_NODE_FLAGS?.split(' ') ?? []),
  join(process.cwd(), 'bin/crowsnest.js'),
];

export interface ProcessResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A child process that sees none of the developer's settings: `home` is its home and its working folder. */
export class TestProcess {
  readonly finished: Promise<ProcessResult>;
  stdout = '';
  stderr = '';
  private readonly child: ChildProcessWithoutNullStreams;

  constructor(
    [command, ...args]: readonly [string, ...string[]],
    home: string,
    environment: Environment = {},
    input: string | Buffer = '',
  ) {
    const { PATH, SystemRoot, DOCKER_HOST } = process.env;
    const env = { PATH, SystemRoot, DOCKER_HOST, HOME: home, USERPROFILE: home, ...environment };
    this.child = spawn(command, args, { cwd: home, env });
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    // It may exit without reading.
    this.child.stdin.on('error', () => undefined).end(input);
    this.finished = once(this.child, 'close').then(([code]) => ({
      code: code as number | null,
      stdout: this.stdout,
      stderr: this.stderr,
    }));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** The first URL that it prints. */
  url(): Promise<string> {
    return new Promise((resolve, reject) => {
      const checkOutput = (): void => {
        const url = /(https?:\/\/\S+)\n/.exec(this.stdout)?.[1];
        if (url) resolve(url);
      };
      checkOutput();
      this.child.stdout.on('data', checkOutput);
      this.finished.then(({ code, stderr }) => reject(new Error(`It exited with ${code}: ${stderr}`)), reject);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<ProcessResult> {
    this.child.kill(signal);
    return this.finished;
  }
}
