import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * Picks ports below the range that the system uses for outgoing connections, so that none is taken before it is used.
 */
export async function findFreePorts(count) {
  const ports = new Set();
  for (let tries = 0; ports.size < count; tries++) {
    if (tries > 1_000) throw new Error('There are no free ports');
    const port = randomInt(20_000, 30_000);
    const server = createServer().listen(port, '127.0.0.1');
    if (await waitForEvent(server, 'listening')) ports.add(port);
    await new Promise((closed) => server.close(closed));
  }
  return [...ports];
}

export async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  const isConnected = await waitForEvent(socket, 'connect');
  socket.destroy();
  return isConnected;
}

function waitForEvent(emitter, event) {
  return once(emitter, event).then(
    () => true,
    () => false,
  );
}
