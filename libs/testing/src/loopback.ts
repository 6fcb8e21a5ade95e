import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Cleanup } from '@crowsnest/platform';

/** Serves HTTP on a free port until the cleanup, and returns the URL. */
export async function serveOnLoopback(cleanup: Cleanup, listener: RequestListener): Promise<string> {
  // Only the client closes idle connections, so that it never sends a request on one that the server is closing.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanup.add(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
