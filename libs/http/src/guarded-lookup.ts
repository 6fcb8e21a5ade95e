import { lookup, type LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { isLinkLocal } from './link-local';

/** The error code of a lookup that found a link-local address. */
export const LINK_LOCAL = 'LINK_LOCAL';

/** Checks the addresses that the connection will use, so that a DNS answer cannot change after the check. */
export const guardedLookup: LookupFunction = (hostname, options, done) => {
  lookup(hostname, { ...options, all: true }, (error, found: LookupAddress[] = []) => {
    const [first = { address: '', family: 0 }] = found;
    const lookupError =
      error ??
      (found.some(({ address }) => isLinkLocal(address))
        ? Object.assign(new Error(LINK_LOCAL), { code: LINK_LOCAL })
        : null);
    done(lookupError, options.all ? found : first.address, first.family);
  });
};
