import type { IncomingMessage } from 'node:http';
import proxyAddr from '@fastify/proxy-addr';

/** Some load balancers add the client's port, which would make each connection count as a separate client. */
const WITH_PORT = /^(?:([\d.]+)|\[(.+)\]):\d+$/;

/**
 * Reads `X-Forwarded-For` from the right, and only as far as trusted proxies wrote it, because a client can forge the
 * rest.
 */
export function createClientAddressReader(trustedProxies: readonly string[]): (request: IncomingMessage) => string {
  const isTrusted = proxyAddr.compile([...trustedProxies]);
  return (request) => withoutPort(proxyAddr(request, (address, hop) => isTrusted(withoutPort(address), hop)));
}

/** A socket that has closed has no address. */
function withoutPort(address = ''): string {
  return address.replace(WITH_PORT, '$1$2');
}
