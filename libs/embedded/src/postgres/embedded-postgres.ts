import type { Duplex } from 'node:stream';
import { errorMessage, SetupError } from '@crowsnest/utils';
import { ensureDatabase } from './create-database';
import { PostgresThread } from './postgres-thread';
import { SessionStream } from './session-stream';

/**
 * PostgreSQL for one process. It has a single session, so a client must use one connection at a time.
 * If it crashes, its connections fail with the cause, and the next connection starts it again.
 */
export class EmbeddedPostgres {
  private thread: PostgresThread | undefined;
  private isClosed = false;

  private constructor(
    private readonly path: string,
    private readonly onCrash?: (error: Error) => void,
  ) {}

  /** PGlite takes no lock, so the caller must hold the data folder's lock. */
  static async open(path: string, onCrash?: (error: Error) => void): Promise<EmbeddedPostgres> {
    try {
      await ensureDatabase(path);
      const postgres = new EmbeddedPostgres(path, onCrash);
      await postgres.getRunningThread();
      return postgres;
    } catch (error) {
      throw new SetupError(`Cannot open ${path}: ${errorMessage(error)}`);
    }
  }

  /** For the `stream` option of `pg`. */
  readonly stream = (): Duplex => new SessionStream(() => this.getRunningThread());

  /** Resolves once the data is on disk and the thread has ended. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.thread?.close();
  }

  private async getRunningThread(): Promise<PostgresThread> {
    if (this.isClosed) throw new Error('The embedded PostgreSQL is closed');
    if (!this.thread || this.thread.hasExited) this.thread = new PostgresThread(this.path, this.onCrash);
    const { thread } = this;
    await thread.started;
    return thread;
  }
}
