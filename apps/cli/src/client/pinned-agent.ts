import { Agent, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { connect, type ConnectionOptions } from 'node:tls';

/**
 * Talks only to a server that presents the certificate with this SHA-256 fingerprint. Commands reach a local server by
 * its address, which the certificate need not name, and Node need not know the certificate's issuer.
 */
export class PinnedAgent extends Agent {
  constructor(private readonly fingerprint: string) {
    super({ keepAlive: true });
  }

  /** The request gets the socket only after the check, so the token is never sent to another server. */
  override createConnection(options: RequestOptions, done: (error: Error | null, socket: Duplex) => void): undefined {
    const fail = (error: Error): void => done(error, socket.destroy());
    const socket = connect({ ...(options as ConnectionOptions), rejectUnauthorized: false }).once('error', fail);
    socket.once('secureConnect', () => {
      if (socket.getPeerCertificate().fingerprint256 === this.fingerprint) done(null, socket.off('error', fail));
      else fail(new Error('it presents another certificate than the one that Crowsnest is set up with'));
    });
  }
}
