import type { Server } from 'node:http';
import { duplexPair } from 'node:stream';
import type { buildConnector } from 'undici';

/** Connects to a server of this process with no port, for bodies that are streamed both ways. */
export function createInMemoryConnector(server: Server): buildConnector.connector {
  return (_target, connected) => {
    const [ours, theirs] = duplexPair();
    ours.once('close', () => theirs.destroy());
    theirs.once('close', () => ours.destroy());
    server.emit('connection', theirs);
    process.nextTick(connected, null, ours);
  };
}
