import { SetupError } from '@crowsnest/utils';
import { setFlagsFromString } from 'node:v8';
import { Cleanup } from './cleanup';

/** Node's default buffer pool of 8 KB holds only a few events, and each new pool costs an allocation. */
const BUFFER_POOL_BYTES = 64 * 1024;
/** By default, V8 lets a busy heap grow to four times its live size before it collects. */
const HEAP_GROWTH_PERCENT = 80;
const DRAIN_TIMEOUT_MS = 20_000;
/** One Ctrl-C arrives twice, from the terminal and from npm, so a second signal within this time is ignored. */
const DUPLICATE_SIGNAL_MS = 1_000;

/** Starts a server, and at SIGINT or SIGTERM drains it and exits. A second signal exits at once. */
export async function runUntilSignalled(start: (cleanup: Cleanup) => Promise<void>): Promise<never> {
  Buffer.poolSize = BUFFER_POOL_BYTES;
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // Otherwise, once a backlog has kept some objects alive, V8 allocates all later ones of their kind in the old
  // generation, where they cost more to collect.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const cleanup = new Cleanup();
  const signalled = nextSignal();
  try {
    // A signal may interrupt the start at any step, which is safe.
    await Promise.race([start(cleanup), signalled.then(() => Promise.reject(new StoppedEarly()))]);
    await signalled;
  } catch (error) {
    if (error instanceof StoppedEarly) process.exit(0);
    console.error(error instanceof SetupError ? error.message : error);
    process.exitCode = 1;
  }

  setTimeout(() => exitWithoutDraining('Stopped before everything had drained.'), DRAIN_TIMEOUT_MS);
  setTimeout(() => void nextSignal().then(() => exitWithoutDraining('Stopped at once.')), DUPLICATE_SIGNAL_MS);
  await cleanup.run();
  process.exit();
}

class StoppedEarly extends Error {}

function nextSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}

function exitWithoutDraining(reason: string): never {
  console.error(`${reason} Accepted events are safe, and will be handled after the next start.`);
  process.exit(1);
}
