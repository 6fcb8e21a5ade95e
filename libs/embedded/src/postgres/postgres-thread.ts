import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { errorMessage } from '@crowsnest/utils';
import type { WorkerReply, WorkerRequest } from './postgres-worker';

interface PendingReply {
  readonly resolve: (bytes: Uint8Array) => void;
  readonly reject: (error: Error) => void;
}

/** The code of the error with which requests fail once the thread has ended. It is PostgreSQL's `crash_shutdown`. */
const CRASH_SHUTDOWN = '57P02';

/**
 * How much a WebAssembly function must run before V8 optimizes it. At the default of 1.8 million, V8 optimizes code that
 * PostgreSQL needs only to start, which slows the start down and takes 35 MB.
 */
const WASM_TIERING_BUDGET = 300_000_000;

/** Runs PGlite in a worker thread, so that neither a sync nor a long query delays the rest of the process. */
export class PostgresThread {
  readonly started: Promise<unknown>;
  /** Each is called with the cause when the thread ends. */
  readonly exitListeners = new Set<(error: Error) => void>();
  private readonly worker: Worker;
  private readonly pending: PendingReply[] = [];
  private failure: string | undefined;
  private exitError: Error | undefined;
  private isClosing = false;

  constructor(
    path: string,
    private readonly onCrash?: (error: Error) => void,
  ) {
    setFlagsFromString(`--wasm-tiering-budget=${WASM_TIERING_BUDGET}`);
    // `tools/build.js` puts this file beside the bundle. In tests, `tools/vitest-plugin.js` provides it.
    const file = createRequire(import.meta.url).resolve('./postgres-worker.mjs');
    this.worker = new Worker(file, { workerData: path })
      .on('message', (reply: WorkerReply) => this.receive(reply))
      .on('error', (error) => (this.failure ??= errorMessage(error)))
      .on('exit', (code) => this.handleExit(code));
    this.started = this.nextReply();
  }

  get hasExited(): boolean {
    return this.exitError !== undefined;
  }

  send(request: WorkerRequest): Promise<Uint8Array> {
    if (this.exitError) return Promise.reject(this.exitError);
    this.worker.postMessage(request);
    return this.nextReply();
  }

  /** Lets earlier requests finish. A failure to shut down is reported as a crash, and the next start recovers. */
  async close(): Promise<void> {
    this.isClosing = true;
    // The thread exits instead of replying.
    await this.send('close').catch(() => undefined);
  }

  /** The thread keeps the process alive only while a reply is awaited. */
  private nextReply(): Promise<Uint8Array> {
    this.worker.ref();
    return new Promise((resolve, reject) => this.pending.push({ resolve, reject }));
  }

  private receive(reply: WorkerReply): void {
    if ('failure' in reply) this.failure = reply.failure;
    else this.pending.shift()?.resolve(reply);
    if (this.pending.length === 0) this.worker.unref();
  }

  private handleExit(code: number): void {
    const isClean = this.isClosing && code === 0;
    const message = isClean
      ? 'The embedded PostgreSQL is closed'
      : `The embedded PostgreSQL has stopped: ${this.failure ?? `its thread exited with code ${code}`}`;
    const error = (this.exitError = Object.assign(new Error(message), { code: CRASH_SHUTDOWN }));
    for (const { reject } of this.pending.splice(0)) reject(error);
    for (const listener of this.exitListeners) listener(error);
    if (!isClean) this.onCrash?.(error);
  }
}
