import { Duplex } from 'node:stream';
import type { PostgresThread } from './postgres-thread';

/** The first byte of the message that ends a session. It is not forwarded, because PGlite has only one session. */
const TERMINATE = 0x58;

/** Implements the part of a socket that `pg` uses. */
export class SessionStream extends Duplex {
  private thread: PostgresThread | undefined;
  private readonly fail = (error: Error): void => void this.destroy(error);

  constructor(private readonly getThread: () => Promise<PostgresThread>) {
    super();
  }

  connect(): void {
    this.openSession().catch(this.fail);
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const messages = Buffer.concat(writes.map(({ chunk }) => chunk));
    if (messages[0] === TERMINATE) return done();
    if (!this.thread) return done(new Error('The stream is not connected'));
    // The copy has a buffer of its own. A message carries the whole buffer, and `concat` may use Node's shared pool.
    this.thread.send(new Uint8Array(messages)).then((reply) => {
      if (reply.length > 0) this.push(reply);
      done();
    }, done);
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.thread?.exitListeners.delete(this.fail);
    done(error);
  }

  private async openSession(): Promise<void> {
    const thread = await this.getThread();
    // The client may have given up while the database was starting.
    if (this.destroyed) return;
    this.thread = thread;
    thread.exitListeners.add(this.fail);
    // The session outlives connections, and an earlier one may have left a transaction open.
    await thread.send('rollback');
    if (!this.destroyed) this.emit('connect');
  }
}
