import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { errorMessage, SetupError } from '@crowsnest/utils';
import type { PGlite } from '@electric-sql/pglite';

/** The first byte of the message that ends a session. It is not forwarded, because PGlite has only one session. */
const TERMINATE = 0x58;

/** PostgreSQL for one process. It has a single session, so a client must use one connection at a time. */
export class EmbeddedPostgres {
  private constructor(private readonly database: PGlite) {}

  /** PGlite takes no lock, so the caller must hold the data folder's lock. */
  static async open(path: string): Promise<EmbeddedPostgres> {
    const { PGlite } = await import('@electric-sql/pglite');
    try {
      await removeUnfinished(path);
      if (!existsSync(path)) await create(path);
      // By default 128 MB would be resident from the start, and its journal could keep a gigabyte.
      const limits = ['shared_buffers=16MB', 'min_wal_size=32MB', 'max_wal_size=64MB'];
      const startParams = [...PGlite.defaultStartParams, ...limits.flatMap((limit) => ['-c', limit])];
      return new EmbeddedPostgres(await PGlite.create({ dataDir: path, startParams }));
    } catch (error) {
      throw new SetupError(`Cannot open ${path}: ${errorMessage(error)}`);
    }
  }

  /** For the `stream` option of `pg`. */
  readonly stream = (): Duplex => new SessionStream(this.database);

  close(): Promise<void> {
    return this.database.close();
  }
}

/**
 * Creates the database in a child process, which frees 700 MB when it exits. The folder is renamed once it is complete,
 * so that a crash cannot leave a partial database.
 */
async function create(path: string): Promise<void> {
  // The name is unique, because the child process of a killed start may still be writing its own folder.
  const draft = `${path}.draft-${randomUUID()}`;
  const script =
    'require(process.argv[1]).PGlite.create(process.argv[2]).then((db) => db.close()).then(() => process.exit(0))';
  await promisify(execFile)(process.execPath, [
    '-e',
    script,
    createRequire(import.meta.url).resolve('@electric-sql/pglite'),
    draft,
  ]);
  await rename(draft, path);
}

async function removeUnfinished(path: string): Promise<void> {
  const drafts = (await readdir(dirname(path))).filter((name) => name.startsWith(`${basename(path)}.draft`));
  await Promise.allSettled(drafts.map((name) => rm(join(dirname(path), name), { recursive: true, force: true })));
}

/** Implements the part of a socket that `pg` uses. */
class SessionStream extends Duplex {
  constructor(private readonly database: PGlite) {
    super();
  }

  connect(): void {
    // The session outlives connections, and an earlier one may have left a transaction open.
    this.database.exec('rollback').then(
      () => this.emit('connect'),
      (error: Error) => this.destroy(error),
    );
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const messages = Buffer.concat(writes.map(({ chunk }) => chunk));
    if (messages[0] === TERMINATE) return done();
    this.database.execProtocolRaw(messages).then((reply) => {
      const copy = Buffer.from(reply);
      // Reply on the next turn of the event loop, so that requests and timers can run between queries.
      setImmediate(() => {
        this.push(copy);
        done();
      });
    }, done);
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }
}
