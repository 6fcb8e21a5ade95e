/** The entry point of the worker thread that `PostgresThread` starts. It answers requests in the order of arrival. */
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { PGlite, type Extension } from '@electric-sql/pglite';
import { implementFsync, SYNC_SETTINGS, type NodeFileSystem } from './durability';

/** Bytes are messages of PostgreSQL's protocol. */
export type WorkerRequest = Uint8Array | 'rollback' | 'close';
/** The first reply says that the database has started. The thread exits after a `failure`. */
export type WorkerReply = Uint8Array | { readonly failure: string };

/** By default 128 MB would be resident from the start, and the journal could keep a gigabyte. */
const SIZE_SETTINGS = ['shared_buffers=16MB', 'min_wal_size=32MB', 'max_wal_size=64MB'];
const NO_FSYNC_FLAG = '-F';
const NO_BYTES = new Uint8Array();

const port = parentPort as MessagePort;
const reply = (message: WorkerReply): void => port.postMessage(message);
let fatalMessage: string | undefined;

function fail(error: unknown): never {
  reply({ failure: fatalMessage ?? (error as Partial<Error>).message ?? String(error) });
  // In a worker, this ends only the thread.
  process.exit(1);
}

const hooks: Extension = {
  name: 'crowsnest',
  setup: (_, options: { preRun?: unknown[] }) => {
    const addFsync = ({ NODEFS }: { NODEFS: NodeFileSystem }): void => implementFsync(NODEFS);
    // PostgreSQL aborts if it cannot write or sync its journal. PGlite would ignore that and run the next query.
    const emscriptenOpts = { ...options, preRun: [...(options.preRun ?? []), addFsync], onAbort: fail };
    return Promise.resolve({ emscriptenOpts });
  },
};

const database = await PGlite.create({
  dataDir: workerData as string,
  extensions: { hooks },
  startParams: [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== NO_FSYNC_FLAG),
    ...[...SYNC_SETTINGS, ...SIZE_SETTINGS].flatMap((setting) => ['-c', setting]),
  ],
  onStderr: (line) => {
    fatalMessage ??= /^[^[]*\[\d+\] (?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
    return false;
  },
}).catch(fail);

async function handle(request: WorkerRequest): Promise<void> {
  if (request === 'close') {
    await database.close();
    process.exit(0);
  }
  const chunks: Uint8Array[] = [];
  if (request === 'rollback') await database.exec('ROLLBACK');
  // `execProtocolRaw` would also parse every reply, and keep the parsed messages in memory.
  else await database.execProtocolRawStream(request, { onRawData: (chunk) => chunks.push(chunk.slice()) });
  // PGlite also ignores that a fatal error has ended the session.
  if (fatalMessage) fail(fatalMessage);
  // The copy has a buffer of its own. A message carries the whole buffer, and `concat` may use Node's shared pool.
  reply(new Uint8Array(Buffer.concat(chunks)));
}

let queue = Promise.resolve();
port.on('message', (request: WorkerRequest) => {
  queue = queue.then(() => handle(request)).catch(fail);
});
reply(NO_BYTES);
