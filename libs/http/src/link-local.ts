import { BlockList, isIP } from 'node:net';

/** Cloud metadata services, which give out credentials, use these addresses. */
const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet('169.254.0.0', 16);
LINK_LOCAL.addSubnet('fe80::', 10, 'ipv6');
// The same through NAT64, and Amazon's metadata service over IPv6.
LINK_LOCAL.addSubnet('64:ff9b::a9fe:0', 112, 'ipv6');
LINK_LOCAL.addAddress('fd00:ec2::254', 'ipv6');

export function isLinkLocal(host: string): boolean {
  const bare = normalizeHost(host);
  const family = isIP(bare);
  return family > 0 && LINK_LOCAL.check(bare, family === 4 ? 'ipv4' : 'ipv6');
}

/** Returns the canonical form of a host. For example, `2852039166` and `0xa9fe0001` are both IPv4 addresses. */
export function normalizeHost(host: string): string {
  const url = `http://${isIP(host.split('%')[0] ?? '') === 6 ? `[${host.split('%')[0]}]` : host}`;
  return (URL.canParse(url) ? new URL(url).hostname : host).replace(/^\[|\]$/g, '');
}
